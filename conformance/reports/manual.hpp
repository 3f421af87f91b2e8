#pragma once

#include <string_view>

namespace plugboard::conformance {

// The Markdown under a heading of a page that rules cite, such as "Frames" of "ora-ipc". Empty if there is none.
std::string_view section_of_manual(std::string_view page, std::string_view heading);

}  // namespace plugboard::conformance
