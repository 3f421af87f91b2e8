#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace plugboard::wire {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::optional<std::size_t> find_invalid_utf8(std::string_view bytes);

// A peer's bytes as one line of valid UTF-8 that cannot steer a terminal: control characters and invalid bytes are
// written as escapes. What lies past `max_bytes` is left out, and "..." says so.
std::string printable(std::string_view bytes, std::size_t max_bytes = std::string_view::npos);

// The same, keeping the control characters in `kept`.
std::string printable_but(std::string_view bytes, std::string_view kept);
inline std::string printable_lines(std::string_view bytes) { return printable_but(bytes, "\n\t"); }

// `printable`, in double quotes.
std::string quote(std::string_view bytes, std::size_t max_bytes = 120);

// In valid UTF-8.
std::size_t count_characters(std::string_view text);

struct TextPosition {
  std::size_t line = 1;
  std::size_t column = 1;  // In characters.
};
TextPosition position_of(std::string_view text, std::size_t offset);

// For a word that is not among `known`: ` (did you mean "x"?)` if one is near, else the whole list.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace plugboard::wire
