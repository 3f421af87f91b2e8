#include "plugboard/conformance/samples/pattern.hpp"

#include <algorithm>
#include <bitset>
#include <cctype>
#include <charconv>
#include <cstdint>

#include "plugboard/wire/utf8.hpp"

namespace plugboard::conformance {
namespace {

constexpr std::size_t kLongestMatch = 4096;
constexpr int kDeepestGroup = 32;

struct TooHard {};

using Characters = std::bitset<128>;

Characters those_that(int (*is_member)(int)) {
  Characters members;
  for (std::size_t each = 0; each < members.size(); ++each) members[each] = is_member(static_cast<int>(each)) != 0;
  return members;
}

Characters only(char character) {
  if (static_cast<unsigned char>(character) >= 0x80) throw TooHard();
  return Characters().set(static_cast<std::size_t>(character));
}

// Letters and digits first, as they are the least likely to upset a tool.
char plainest_of(const Characters& members) {
  for (const Characters& kind : {those_that(std::islower), those_that(std::isupper), only('1'),
                                 those_that(std::isdigit), those_that(std::isprint), ~Characters()}) {
    for (std::size_t each = 0; each < members.size(); ++each) {
      if (members[each] && kind[each]) return static_cast<char>(each);
    }
  }
  throw TooHard();
}

class PatternReader {
 public:
  PatternReader(std::string_view pattern, std::size_t extra) : rest_(pattern), extra_(extra) {}

  // Reads up to the end of the group, and gives a match of its first alternative.
  std::string alternatives(int depth) {
    if (depth > kDeepestGroup) throw TooHard();
    std::string first = sequence(depth);
    while (skip("|")) sequence(depth);
    return first;
  }

 private:
  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char take() {
    if (rest_.empty()) throw TooHard();
    const char next = rest_.front();
    rest_.remove_prefix(1);
    return next;
  }

  std::string sequence(int depth) {
    std::string text;
    while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
      const std::string part = atom(depth);
      for (std::size_t left = repeats(); left > 0 && !part.empty(); --left) {
        text += part;
        if (text.size() > kLongestMatch) throw TooHard();
      }
    }
    return text;
  }

  std::string atom(int depth) {
    if (skip("^") || skip("$")) return "";
    if (skip(".")) return "a";
    if (skip("[")) return {plainest_of(character_class())};
    if (skip("\\")) return {plainest_of(escape())};
    if (skip("(?:") || skip("(")) {
      if (rest_.starts_with('?')) throw TooHard();
      std::string group = alternatives(depth + 1);
      take();
      return group;
    }
    std::string character{take()};
    while (!rest_.empty() && wire::continues_character(rest_.front())) character += take();
    return character;
  }

  Characters escape() {
    const char letter = take();
    const auto or_all_others = [&](const Characters& members) { return std::isupper(letter) ? ~members : members; };
    switch (letter) {
      case 'd':
      case 'D': return or_all_others(those_that(std::isdigit));
      case 'w':
      case 'W': return or_all_others(those_that(std::isalnum) | only('_'));
      case 's':
      case 'S': return or_all_others(those_that(std::isspace));
      case 'n': return only('\n');
      case 'r': return only('\r');
      case 't': return only('\t');
      default: break;
    }
    if (std::isalnum(static_cast<unsigned char>(letter))) throw TooHard();
    return only(letter);
  }

  Characters character_class() {
    const bool is_negated = skip("^");
    Characters members;
    while (!skip("]")) {
      const Characters first = skip("\\") ? escape() : only(take());
      members |= first;
      if (rest_.starts_with("-]") || first.count() > 1 || !skip("-")) continue;
      const char last = plainest_of(skip("\\") ? escape() : only(take()));
      for (char each = last; each > plainest_of(first); --each) members |= only(each);
    }
    return is_negated ? ~members : members;
  }

  std::optional<std::size_t> number() {
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    rest_ = {end, rest_.end()};
    return error == std::errc() ? std::optional(value) : std::nullopt;
  }

  std::size_t repeats() {
    std::size_t least = 0;
    std::size_t most = SIZE_MAX;
    if (skip("+")) {
      least = 1;
    } else if (skip("?")) {
      most = 1;
    } else if (skip("{")) {
      least = number().value_or(0);
      most = skip(",") ? number().value_or(SIZE_MAX) : least;
      if (!skip("}") || least > kLongestMatch) throw TooHard();
    } else if (!skip("*")) {
      return 1;
    }
    skip("?");  // Laziness makes no difference to what matches.
    return std::min(least + extra_, most);
  }

  std::string_view rest_;
  std::size_t extra_;
};

}  // namespace

std::optional<std::string> text_matching(std::string_view pattern, std::size_t extra) {
  try {
    return PatternReader(pattern, extra).alternatives(0);
  } catch (const TooHard&) {
    return std::nullopt;
  }
}

}  // namespace plugboard::conformance
