#pragma once

#include <string_view>

namespace plugboard::process {

// For the formats of others that name systems: "linux" or "win32", as Node has them.
std::string_view system_name();

}  // namespace plugboard::process
