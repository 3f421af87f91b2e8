#include "plugboard/conformance/embedded.hpp"

#include <map>

namespace plugboard::conformance {

std::string_view embedded_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "files.inc"
  };
  return files.at(name);
}

}  // namespace plugboard::conformance
