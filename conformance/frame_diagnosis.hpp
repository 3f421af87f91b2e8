#pragma once

#include <optional>
#include <string_view>

#include "plugboard/wire/framing.hpp"

// A wrong length or line end shows up as bad JSON, or as a frame that never ends. These find the real cause.
namespace plugboard::conformance {

inline constexpr std::string_view kWrongLength = "framing/length-exact";
inline constexpr std::string_view kOneLine = "framing/one-line";
inline constexpr std::string_view kLineEnded = "framing/line-ended";
inline constexpr std::string_view kLineFeedOnly = "framing/no-crlf";
inline constexpr std::string_view kNoBlankLines = "framing/no-blank-lines";

// For a frame whose payload is not JSON, given the bytes that came after it.
std::optional<wire::Finding> diagnose_bad_payload(std::string_view payload, std::string_view following);
// For a line that gave `finding`, which stands if there is no better one.
wire::Finding diagnose_bad_line(const wire::Finding& finding, std::string_view line, std::string_view following);
// For the start of a frame, header included, after which nothing more came.
std::optional<wire::Finding> diagnose_unfinished_frame(wire::Framing framing, std::string_view bytes);

}  // namespace plugboard::conformance
