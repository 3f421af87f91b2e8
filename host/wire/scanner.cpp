#include "plugboard/wire/scanner.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <forward_list>
#include <limits>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "plugboard/wire/byte_block.hpp"
#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/json_string.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

struct Key {
  std::string_view text;  // Unescaped.
  const char* position;
};

// Most keys differ in their length or their first byte, which spares the call of memcmp.
bool same_key(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || a[0] == b[0]) && a == b;
}

constexpr std::size_t kFewKeys = 16;

// One of 64, by which most keys of an object are told apart without a comparison.
std::uint64_t bit_of(std::string_view key) {
  const std::size_t hash = key.empty() ? 0 : key.size() * 5 + key.front() + std::size_t{3} * key.back();
  return std::uint64_t{1} << (hash % 64);
}

[[gnu::noinline]] bool may_be_among(std::string_view key, const std::vector<Key>& keys, std::size_t first) {
  const auto earlier = std::span(keys).subspan(first);
  return earlier.size() > kFewKeys ||
         std::ranges::any_of(earlier, [key](const Key& other) { return same_key(other.text, key); });
}

// What is known of an open object's keys.
struct KeySieve {
  std::size_t first_key;  // Its place among those of all open objects.
  std::uint64_t seen = 0;
  bool may_repeat = false;
};

// The earliest key that repeats one before it. May reorder `keys`.
const Key* first_repeat(std::span<Key> keys) {
  // Sorting, unlike hashing, cannot be made quadratic by keys chosen to collide.
  std::ranges::sort(
      keys, [](const Key& a, const Key& b) { return std::tie(a.text, a.position) < std::tie(b.text, b.position); });
  const Key* repeat = nullptr;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (keys[i].text == keys[i - 1].text && (!repeat || keys[i].position < repeat->position)) repeat = &keys[i];
  }
  return repeat;
}

// Each step takes a position and returns the one after what it read, or null once it has recorded a finding.
// Only `array` and `object` recurse, which spares a call for each scalar.
class Scanner {
 public:
  Scanner(std::string_view text, JsonRules rules, std::span<const std::string_view> wanted, std::span<JsonView> found,
          std::vector<Key>& open_keys)
      : begin_(text.data()),
        end_(text.data() + text.size()),
        specials_(begin_, end_),
        rules_(rules),
        wanted_(wanted),
        found_(found),
        open_keys_(open_keys) {}

  std::optional<Finding> run() {
    const std::string_view text(begin_, end_);
    const bool has_byte_order_mark = text.starts_with(kByteOrderMark);
    const char* at = value(begin_ + (has_byte_order_mark ? kByteOrderMark.size() : 0), 0);
    if (at) at = skip_space(at, end_);
    if (at && at != end_) expected("nothing more after the value", at);
    if (has_byte_order_mark) return Finding{findings::kByteOrderMark, "it starts with a byte order mark (EF BB BF)", 0};
    if (!finding_ && (high_bits_ != 0 || !specials_.is_all_ascii())) {
      if (const auto offset = find_invalid_utf8(text)) {
        fail(findings::kBadUtf8, fmt::format("invalid UTF-8 (\\x{:02x})", static_cast<unsigned char>(text[*offset])),
             begin_ + *offset);
      }
    }
    if (!finding_ && rules_.portable && may_be_unportable_) return find_unportable(text);
    return std::move(finding_);
  }

 private:
  [[nodiscard]] char peek(const char* at) const { return at == end_ ? '\0' : *at; }

  // Most text is compact, so white space is looked for only where the expected byte is missing.
  [[gnu::always_inline]] bool skip_to(char wanted, const char*& at) const {
    if (peek(at) == wanted) [[likely]]
      return true;
    at = skip_space(at, end_);
    return peek(at) == wanted;
  }

  [[gnu::always_inline]] const char* value(const char* at, int depth) {
    char first = peek(at);
    if (first <= ' ') [[unlikely]] {
      at = skip_space(at, end_);
      first = peek(at);
    }
    if (first == '"') return string(at);
    switch (first) {
      case '{': return depth < rules_.max_depth ? object(at, depth + 1) : too_deep(at);
      case '[': return depth < rules_.max_depth ? array(at, depth + 1) : too_deep(at);
      case 't': return literal(at, "true");
      case 'f': return literal(at, "false");
      case 'n': return literal(at, "null");
      default: return number(at);
    }
  }

  [[gnu::always_inline]] const char* literal(const char* at, std::string_view word) {
    return std::string_view(at, end_).starts_with(word) ? at + word.size() : expected("a value", at);
  }

  [[gnu::always_inline]] const char* digits(const char* at) {
    if (!is_digit(peek(at))) return expected("a digit", at);
    const char* const start = at;
    while (is_digit(peek(++at))) {
    }
    if (at - start > std::numeric_limits<double>::max_exponent10) may_be_unportable_ = true;
    return at;
  }

  [[gnu::always_inline]] const char* number(const char* at) {
    if (peek(at) == '-') {
      ++at;
    } else if (!is_digit(peek(at))) {
      return expected("a value", at);
    }
    at = peek(at) == '0' ? at + 1 : digits(at);
    if (at && peek(at) == '.') at = digits(at + 1);
    if (at && (peek(at) == 'e' || peek(at) == 'E')) {
      ++at;
      may_be_unportable_ = true;
      at = digits(peek(at) == '+' || peek(at) == '-' ? at + 1 : at);
    }
    return at;
  }

  [[gnu::always_inline]] const char* string(const char* at) {
    at = specials_.next(at + 1);
    return peek(at) == '"' ? at + 1 : rest_of_string(at);
  }

  [[gnu::noinline]] const char* rest_of_string(const char* at) {
    while (peek(at) == '\\') {
      const bool is_code_unit = peek(at + 1) == 'u';
      at = escape(at + 1);
      if (!at) return nullptr;
      // One \u mostly comes with more, at each of which the skip would stop.
      if (!is_code_unit) at = skip_common_escapes(at, end_, high_bits_);
      at = specials_.next(at);
    }
    if (peek(at) == '"') return at + 1;
    return expected(at == end_ ? "a closing quote" : "a control character to be escaped", at);
  }

  const char* escape(const char* at) {
    switch (peek(at)) {
      case '"':
      case '\\':
      case '/':
      case 'b':
      case 'f':
      case 'n':
      case 'r':
      case 't': return at + 1;
      case 'u': break;
      default: return expected("a valid escape", at);
    }
    // Every surrogate starts with a D, in either case.
    if ((peek(at + 1) | 0x20) == 'd') may_be_unportable_ = true;
    for (int i = 0; i < 4; ++i) {
      if (!is_hex_digit(peek(++at))) return expected("four hex digits", at);
    }
    return at + 1;
  }

  [[gnu::noinline]] const char* array(const char* at, int depth) {
    if (skip_to(']', ++at)) return at + 1;
    for (; (at = value(at, depth)); ++at) {
      if (!skip_to(',', at)) return peek(at) == ']' ? at + 1 : expected("',' or ']'", at);
    }
    return nullptr;
  }

  [[gnu::noinline]] const char* object(const char* at, int depth) {
    if (skip_to('}', ++at)) return at + 1;
    KeySieve sieve{open_keys_.size()};
    for (; (at = member(at, depth, sieve)); ++at) {
      if (!skip_to(',', at)) return peek(at) == '}' ? close_object(at, sieve) : expected("',' or '}'", at);
    }
    return nullptr;
  }

  [[gnu::always_inline]] const char* member(const char* start, int depth, KeySieve& sieve) {
    if (!skip_to('"', start)) return expected("a key in double quotes", start);
    const char* at = specials_.next(start + 1);
    std::string_view key(start + 1, at);
    if (peek(at) == '"') [[likely]] {
      ++at;
    } else {
      at = rest_of_string(at);
      if (!at) return nullptr;
      if (rules_.unique_keys || depth == 1) key = unescaped({start + 1, at - 1});
    }
    if (rules_.unique_keys) note_key({key, start}, sieve);

    if (!skip_to(':', at)) return expected("':'", at);
    const char* const value_end = value(++at, depth);
    if (depth == 1 && value_end && !wanted_.empty()) keep_if_wanted(key, {at, value_end});
    return value_end;
  }

  [[gnu::noinline]] std::string_view unescaped(std::string_view key) {
    return unescaped_keys_.emplace_front(unescape(key, LoneSurrogates::keep));
  }

  [[gnu::always_inline]] void note_key(Key key, KeySieve& sieve) {
    const std::uint64_t bit = bit_of(key.text);
    if ((sieve.seen & bit) != 0 && !sieve.may_repeat) [[unlikely]]
      sieve.may_repeat = may_be_among(key.text, open_keys_, sieve.first_key);
    sieve.seen |= bit;
    open_keys_.emplace_back(key);
  }

  [[gnu::noinline]] void keep_if_wanted(std::string_view key, std::string_view json) {
    const auto wanted = std::ranges::find_if(wanted_, [key](std::string_view each) { return same_key(each, key); });
    if (wanted != wanted_.end()) found_[wanted - wanted_.begin()] = JsonView(json);
  }

  [[gnu::always_inline]] const char* close_object(const char* at, KeySieve sieve) {
    const std::size_t first_key = sieve.first_key;
    if (const Key* repeat = sieve.may_repeat ? first_repeat(std::span(open_keys_).subspan(first_key)) : nullptr)
      return repeated(*repeat);
    open_keys_.erase(open_keys_.begin() + static_cast<std::ptrdiff_t>(first_key), open_keys_.end());
    return at + 1;
  }

  [[gnu::cold]] const char* repeated(const Key& key) {
    return fail(findings::kDuplicateKey, fmt::format("the key {} appears twice in one object", quote(key.text)),
                key.position);
  }

  [[gnu::cold]] const char* too_deep(const char* at) {
    return fail(findings::kTooDeep, fmt::format("nesting is deeper than the limit of {} levels", rules_.max_depth), at);
  }

  [[gnu::cold]] const char* expected(std::string_view what, const char* at) {
    const std::string found = at == end_ ? "the end of the text" : quote({at, end_}, 24);
    return fail(findings::kBadJson, fmt::format("expected {}, found {}", what, found), at);
  }

  [[gnu::cold]] const char* fail(std::string_view code, std::string message, const char* at) {
    finding_ = Finding{code, std::move(message), static_cast<std::size_t>(at - begin_)};
    return nullptr;
  }

  const char* begin_;
  const char* end_;
  ByteFinder<IsSpecialInString> specials_;
  JsonRules rules_;
  std::span<const std::string_view> wanted_;
  std::span<JsonView> found_;
  std::vector<Key>& open_keys_;  // Of every object that is open, outermost first.
  std::forward_list<std::string> unescaped_keys_;
  unsigned high_bits_ = 0;
  bool may_be_unportable_ = false;
  std::optional<Finding> finding_;
};

}  // namespace

std::optional<Finding> scan(std::string_view text, JsonRules rules, std::span<const std::string_view> keys,
                            std::span<JsonView> values) {
  constexpr std::size_t kKeptKeyCapacity = 4096;
  thread_local std::vector<Key> open_keys;  // Kept between calls, so that a usual message allocates nothing.
  open_keys.clear();
  auto finding = Scanner(text.empty() ? "" : text, rules, keys, values, open_keys).run();
  if (open_keys.capacity() > kKeptKeyCapacity) open_keys = std::vector<Key>();
  return finding;
}

std::optional<Finding> find_unportable(std::string_view scanned_text) {
  const char* const begin = scanned_text.data();
  const char* const end = begin + scanned_text.size();
  for (const char* at = begin; at != end;) {
    const char* const start = at;
    const auto offset = static_cast<std::size_t>(start - begin);
    if (*at == '"') {
      at = skip_string(at, end);
      if (const auto lone = find_lone_surrogate({start + 1, at - 1})) {
        const std::string_view escape(start + 1 + *lone, 6);
        return Finding{findings::kLoneSurrogate, fmt::format("{} is half of a surrogate pair", escape),
                       offset + 1 + *lone};
      }
    } else if (is_digit(*at)) {
      at = std::find_if(at, end, [](char c) { return c == ',' || c == ']' || c == '}' || is_json_space(c); });
      const std::string digits(start, at);
      if (std::isinf(std::strtod(digits.c_str(), nullptr))) {
        return Finding{findings::kHugeNumber, fmt::format("{} is too large for a double", printable(digits, 40)),
                       offset};
      }
    } else {
      ++at;
    }
  }
  return std::nullopt;
}

}  // namespace plugboard::wire
