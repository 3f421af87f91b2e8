#pragma once

#include <optional>
#include <string_view>

#include "plugboard/wire/framing.hpp"

// On Windows, a stream may rewrite the sound bytes that a plugin gives it. Each of these looks for the proof of that.
namespace plugboard::conformance {

inline constexpr std::string_view kBytesUnchanged = "framing/binary-streams";

// For output in which no message has been found yet.
std::optional<wire::Finding> diagnose_utf16(std::string_view output);
// For a frame that could not be read, from its header on, with any bytes that came after it.
std::optional<wire::Finding> diagnose_text_mode(wire::Framing framing, std::string_view bytes);
// `finding`, of bad UTF-8, saying so if the checker's own text has come back in a code page.
wire::Finding with_code_page_named(wire::Finding finding, std::string_view payload);

}  // namespace plugboard::conformance
