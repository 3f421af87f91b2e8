#pragma once

#include <optional>
#include <string_view>

#include "plugboard/wire/framing.hpp"

// A wrong length or line end shows up as bad JSON, or as a frame that never ends. These find the real cause.
namespace plugboard::conformance {

inline constexpr std::string_view kWrongLength = "framing/length-exact";
inline constexpr std::string_view kOneLine = "framing/one-line";
inline constexpr std::string_view kLineEnded = "framing/line-ended";
inline constexpr std::string_view kNonAsciiText = "framing/non-ascii-text";
inline constexpr std::string_view kNoOtherLineEnds = "framing/only-lf-ends-a-line";
inline constexpr std::string_view kWrappedTwice = "jsonrpc/response/not-wrapped";
inline constexpr std::string_view kLineFeedOnly = "framing/no-crlf";
inline constexpr std::string_view kNoBlankLines = "framing/no-blank-lines";

// Whether text that may be invalid looks like an attempt at JSON-RPC.
bool is_meant_as_message(std::string_view text);
// Text that is too short to fill a length runs into the header of the next frame. `bytes` start with that length.
std::optional<wire::Finding> diagnose_short_text(std::string_view bytes);
// For a frame whose payload is not JSON, given the bytes that came after it.
std::optional<wire::Finding> diagnose_bad_payload(std::string_view payload, std::string_view following);
// For a line that gave `finding`, which stands if there is no better one.
wire::Finding diagnose_bad_line(const wire::Finding& finding, std::string_view line, std::string_view following);
// `finding`, of bad JSON, saying so if the fault is NaN or Infinity.
wire::Finding with_bad_token_named(wire::Finding finding, std::string_view payload);
// For the start of a frame, header included, after which nothing more came.
std::optional<wire::Finding> diagnose_unfinished_frame(wire::Framing framing, std::string_view bytes);
// For a response that repeats the checker's text outside ASCII as a wrong decoder leaves it.
std::optional<wire::Finding> diagnose_garbled_text(std::string_view response);

}  // namespace plugboard::conformance
