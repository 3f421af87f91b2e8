#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace plugboard::conformance {

// A text that a simple regular expression matches, made by reading the expression and never by running it. Each part
// that may repeat comes `extra` more times than it must. Nothing for look-around and back references.
std::optional<std::string> text_matching(std::string_view pattern, std::size_t extra);

}  // namespace plugboard::conformance
