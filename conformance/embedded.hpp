#pragma once

#include <string_view>

namespace plugboard::conformance {

// The text of a file in embedded/.
std::string_view embedded_file(std::string_view name);

}  // namespace plugboard::conformance
