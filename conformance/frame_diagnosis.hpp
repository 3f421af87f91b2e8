#pragma once

#include <optional>
#include <string_view>

#include "plugboard/wire/framing.hpp"

// A wrong length shows up as bad JSON, or as a frame that never ends. These find the real cause.
namespace plugboard::conformance {

inline constexpr std::string_view kWrongLength = "framing/length-exact";

// For a frame whose payload is not JSON, given the bytes that came after it.
std::optional<wire::Finding> diagnose_bad_payload(std::string_view payload, std::string_view following);
// For the start of a frame, header included, after which nothing more came.
std::optional<wire::Finding> diagnose_unfinished_frame(wire::Framing framing, std::string_view bytes);

}  // namespace plugboard::conformance
