#pragma once

#include <string>

#include "plugboard/process/environment.hpp"

namespace plugboard::process {

// Its PATH, or the system's default if it has none.
inline std::string search_path(const Environment& environment) {
  const auto path = environment.find("PATH");
  return path == environment.end() ? "/usr/bin:/bin" : path->second;
}

}  // namespace plugboard::process
