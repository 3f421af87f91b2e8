#include "plugboard/wire/json_string.hpp"

#include <charconv>

namespace plugboard::wire {
namespace {

struct Escape {
  unsigned code_point;
  std::size_t length;
};

bool is_surrogate(unsigned code_point) { return code_point >= 0xd800 && code_point <= 0xdfff; }

unsigned code_unit(std::string_view escape) {
  unsigned unit = 0;
  const std::string_view digits = escape.substr(2, 4);
  std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16);
  return unit;
}

Escape read_escape(std::string_view text) {
  // Cut short, which only text that nobody has scanned can be.
  if (text.size() < (text.starts_with("\\u") ? 6 : 2)) return {0xfffd, text.size()};
  switch (text[1]) {
    case 'b': return {'\b', 2};
    case 'f': return {'\f', 2};
    case 'n': return {'\n', 2};
    case 'r': return {'\r', 2};
    case 't': return {'\t', 2};
    case 'u': break;
    default: return {static_cast<unsigned char>(text[1]), 2};
  }
  const unsigned high = code_unit(text);
  if (high >= 0xd800 && high <= 0xdbff && text.size() >= 12 && text.substr(6).starts_with("\\u")) {
    const unsigned low = code_unit(text.substr(6));
    if (low >= 0xdc00 && low <= 0xdfff) return {0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 12};
  }
  return {high, 6};
}

void append_utf8(std::string& out, unsigned code_point) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  const int trailing = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xff80U >> trailing) | (code_point >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80U | ((code_point >> (6 * i)) & 0x3fU));
}

}  // namespace

std::string unescape(std::string_view body, LoneSurrogates lone) {
  std::string text;
  for (std::size_t at = 0; (at = body.find('\\')) != std::string_view::npos;) {
    text += body.substr(0, at);
    const Escape escape = read_escape(body.substr(at));
    const bool replaced = lone == LoneSurrogates::replace && is_surrogate(escape.code_point);
    append_utf8(text, replaced ? 0xfffd : escape.code_point);
    body.remove_prefix(at + escape.length);
  }
  text += body;
  return text;
}

std::optional<std::size_t> find_lone_surrogate(std::string_view body) {
  for (std::size_t at = 0; (at = body.find('\\', at)) != std::string_view::npos;) {
    const Escape escape = read_escape(body.substr(at));
    if (is_surrogate(escape.code_point)) return at;
    at += escape.length;
  }
  return std::nullopt;
}

}  // namespace plugboard::wire
