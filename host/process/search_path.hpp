#pragma once

#include <string>

#include "plugboard/process/environment.hpp"

namespace plugboard::process {

// The folders of the system's own programs, as a PATH.
std::string default_search_path();
char search_path_separator();

// Its PATH, or the system's default if it has none.
inline std::string search_path(const Environment& environment) {
  const auto path = environment.find("PATH");
  return path == environment.end() ? default_search_path() : path->second;
}

}  // namespace plugboard::process
