#pragma once

#include <string_view>

namespace plugboard {

// The release, as handshakes and `--version` report it.
std::string_view version();

}  // namespace plugboard
