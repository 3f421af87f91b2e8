#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace plugboard::process {

// A part of a text, by its offsets.
struct Span {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view in(std::string_view text) const { return text.substr(begin, size()); }
};
using Spans = std::vector<Span>;

// What stands between the separators. None is empty.
inline Spans parts_of(std::string_view text, std::string_view separators) {
  Spans parts;
  std::size_t begin = text.find_first_not_of(separators);
  while (begin != std::string_view::npos) {
    const std::size_t end = std::min(text.find_first_of(separators, begin), text.size());
    parts.push_back({begin, end});
    begin = text.find_first_not_of(separators, end);
  }
  return parts;
}

// The last `count` bytes, or all of a shorter text.
inline std::string_view last_bytes(std::string_view text, std::size_t count) {
  return text.substr(text.size() - std::min(text.size(), count));
}

inline constexpr std::string_view kWhiteSpace = " \t\r\n";
// Hiding every "1" would make a log unreadable, and hide nothing.
inline constexpr std::size_t kShortestSecret = 4;
// For what only its name or its place marks as secret. Shorter values are settings, such as "none".
inline constexpr std::size_t kShortestLikelySecret = 8;

}  // namespace plugboard::process
