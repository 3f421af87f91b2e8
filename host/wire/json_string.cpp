#include "plugboard/wire/json_string.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "plugboard/wire/byte_block.hpp"

namespace plugboard::wire {
namespace {

constexpr unsigned kReplacementCharacter = 0xfffd;
constexpr std::size_t kCodeUnitBytes = 6;  // \uXXXX

struct Escape {
  unsigned code_point;
  std::size_t length;
};

// A table, since a branch on the letter would be mispredicted.
constexpr auto kMeaningOfLetter = [] {
  std::array<char, 256> meanings{};
  for (std::size_t letter = 0; letter < meanings.size(); ++letter) meanings[letter] = static_cast<char>(letter);
  meanings['b'] = '\b';
  meanings['f'] = '\f';
  meanings['n'] = '\n';
  meanings['r'] = '\r';
  meanings['t'] = '\t';
  return meanings;
}();

bool is_surrogate(unsigned code_point) { return code_point >= 0xd800 && code_point <= 0xdfff; }
bool is_high_surrogate(unsigned unit) { return unit >= 0xd800 && unit <= 0xdbff; }
bool is_low_surrogate(unsigned unit) { return unit >= 0xdc00 && unit <= 0xdfff; }

unsigned code_unit(std::string_view escape) {
  unsigned unit = 0;
  const std::string_view digits = escape.substr(2, 4);
  std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16);
  return unit;
}

Escape read_escape(std::string_view text) {
  // Cut short, which only text that nobody has scanned can be.
  if (text.size() < (text.starts_with("\\u") ? kCodeUnitBytes : 2)) return {kReplacementCharacter, text.size()};
  if (text[1] != 'u') return {static_cast<unsigned char>(kMeaningOfLetter[static_cast<unsigned char>(text[1])]), 2};
  const unsigned high = code_unit(text);
  if (is_high_surrogate(high) && text.size() >= 2 * kCodeUnitBytes && text.substr(kCodeUnitBytes).starts_with("\\u")) {
    const unsigned low = code_unit(text.substr(kCodeUnitBytes));
    if (is_low_surrogate(low)) return {0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 2 * kCodeUnitBytes};
  }
  return {high, kCodeUnitBytes};
}

int count_trailing_bytes(unsigned code_point) {
  if (code_point < 0x80) return 0;
  if (code_point < 0x800) return 1;
  return code_point < 0x10000 ? 2 : 3;
}

char* put_utf8(char* out, unsigned code_point) {
  const int trailing = count_trailing_bytes(code_point);
  *out++ = static_cast<char>(trailing == 0 ? code_point : (0xff80U >> trailing) | (code_point >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) *out++ = static_cast<char>(0x80U | ((code_point >> (6 * i)) & 0x3fU));
  return out;
}

[[gnu::noinline]] std::string unescape_all(std::string_view body, LoneSurrogates lone) {
  // No escape is shorter than what it stands for, but for one that the end cuts short.
  std::string text(body.size() + 2, '\0');
  char* out = text.data();
  const char* at = body.data();
  const char* const end = at + body.size();
  ByteFinder<IsBackslash> backslashes(at, end);
  for (const char* next = nullptr; (next = backslashes.next(at)) != end;) {
    out = copy_run(at, next, end, out);
    if (end - next >= 2 && next[1] != 'u') {
      *out++ = kMeaningOfLetter[static_cast<unsigned char>(next[1])];
      at = next + 2;
      continue;
    }
    const Escape escape = read_escape({next, end});
    const bool is_replaced = lone == LoneSurrogates::replace && is_surrogate(escape.code_point);
    out = put_utf8(out, is_replaced ? kReplacementCharacter : escape.code_point);
    at = next + escape.length;
  }
  text.resize(static_cast<std::size_t>(std::copy(at, end, out) - text.data()));
  return text;
}

}  // namespace

std::string unescape(std::string_view body, LoneSurrogates lone) {
  return body.find('\\') == std::string_view::npos ? std::string(body) : unescape_all(body, lone);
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
