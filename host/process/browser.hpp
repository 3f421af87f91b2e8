#pragma once

#include <optional>
#include <string>

namespace plugboard::process {

// Has the user's browser open an address, and does not wait for it. The browser may outlive this process.
// Gives the reason if there is no program for that.
std::optional<std::string> open_in_browser(const std::string& address);

}  // namespace plugboard::process
