#pragma once

#include <string>
#include <vector>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::orca {

struct Printed {
  std::string output;
  int exit_code = 0;
};

// Runs ORCA_BIN to its end. A Failure has the effect `unknown` once the program has started.
Printed run_orca(const std::vector<std::string>& arguments, Duration timeout, std::size_t max_characters);

}  // namespace plugboard::orca
