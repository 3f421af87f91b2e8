#pragma once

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

inline constexpr std::string_view kWhiteSpace = " \t\r\n";
// Hiding every "1" would make a log unreadable, and hide nothing.
inline constexpr std::size_t kShortestSecret = 4;
// For what only its name or its place marks as secret. Shorter values are settings, such as "none".
inline constexpr std::size_t kShortestLikelySecret = 8;

}  // namespace plugboard::process
