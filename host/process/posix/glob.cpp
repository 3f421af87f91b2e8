#include "plugboard/process/glob.hpp"

#include <fnmatch.h>

namespace plugboard::process {

bool matches_glob(const std::string& glob, const std::string& text) {
  return ::fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

}  // namespace plugboard::process
