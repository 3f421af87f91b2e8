#pragma once

#include <string>

namespace plugboard::mock_orca {

// How a run of the mock ends.
struct Output {
  std::string text;
  int status = 0;
  std::string error_text = {};
};

}  // namespace plugboard::mock_orca
