#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace plugboard::wire {

// The standard alphabet, padded. Nothing for text in any other form.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// In lower-case hex.
std::string sha256(std::string_view bytes);

// In UTC, as in 2030-01-31T12:00:00.000Z.
std::string iso_time(std::chrono::system_clock::time_point time);

}  // namespace plugboard::wire
