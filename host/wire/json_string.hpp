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

// What stands between the quotes of a string, with its escapes as they are.
inline std::string_view string_body(std::string_view quoted) {
  if (quoted.size() < 2) return {};
  return {quoted.data() + 1, quoted.size() - 2};
}

// The text of a JSON string that the scanner has accepted.
std::string unescape(std::string_view body, LoneSurrogates lone = LoneSurrogates::replace);

// The offset in `body` of the first \u escape that is half of a surrogate pair on its own.
std::optional<std::size_t> find_lone_surrogate(std::string_view body);

}  // namespace plugboard::wire
