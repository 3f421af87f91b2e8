#pragma once

#include <string>
#include <utility>
#include <vector>

#include "plugboard/orca/failure.hpp"
#include "plugboard/process/event_loop.hpp"

namespace plugboard::orca {

inline constexpr std::chrono::seconds kLongWait{60};

struct Command {
  std::string group;
  std::string verb = {};
  // True is a bare flag. Null and false are left out.
  std::vector<std::pair<std::string, Json>> flags = {};
  Duration timeout = std::chrono::seconds(20);
  std::size_t max_output_characters = 1024 * 1024;
};

}  // namespace plugboard::orca
