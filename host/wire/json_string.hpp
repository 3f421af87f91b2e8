#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace plugboard::wire {

enum class LoneSurrogates {
  replace,  // With U+FFFD, so that the result is valid UTF-8.
  keep,     // As three bytes each, so that different keys stay different.
};

// The text of a JSON string. `body` is what stands between the quotes, and the scanner has accepted it.
std::string unescape(std::string_view body, LoneSurrogates lone = LoneSurrogates::replace);

// The offset in `body` of the first \u escape that is half of a surrogate pair on its own.
std::optional<std::size_t> find_lone_surrogate(std::string_view body);

}  // namespace plugboard::wire
