#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace plugboard::wire {

// The standard alphabet, padded. Nothing for text in any other form.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// In lower-case hex.
std::string sha256(std::string_view bytes);

}  // namespace plugboard::wire
