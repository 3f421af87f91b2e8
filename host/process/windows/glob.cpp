#include "plugboard/process/glob.hpp"

#include <optional>

// Windows has no fnmatch, and its own wildcards ignore case and know no brackets.
namespace plugboard::process {
namespace {

// Takes the first character from `glob`, with any backslash in front of it.
unsigned char take_character(std::string_view& glob) {
  if (glob.size() > 1 && glob.front() == '\\') glob.remove_prefix(1);
  const char character = glob.front();
  glob.remove_prefix(1);
  return character;
}

// Takes a set such as [!a-z] from `glob`. Nothing if it is not closed, which leaves the bracket a plain character.
std::optional<bool> take_set(std::string_view& glob, unsigned char character) {
  std::string_view rest = glob.substr(1);
  const bool is_negated = rest.starts_with('!') || rest.starts_with('^');
  if (is_negated) rest.remove_prefix(1);
  bool is_member = false;
  for (bool is_first = true; !rest.empty() && (is_first || rest.front() != ']'); is_first = false) {
    const unsigned char least = take_character(rest);
    const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
    if (is_range) rest.remove_prefix(1);
    const unsigned char most = is_range ? take_character(rest) : least;
    if (least <= character && character <= most) is_member = true;
  }
  if (rest.empty()) return std::nullopt;
  glob = rest.substr(1);
  return is_member != is_negated;
}

// Takes from `glob` what stands for one character, and tells whether that is this one.
bool take_match(std::string_view& glob, unsigned char character) {
  if (glob.empty() || glob == "\\") return false;
  if (glob.front() == '?') {
    glob.remove_prefix(1);
    return true;
  }
  const auto in_set = glob.front() == '[' ? take_set(glob, character) : std::nullopt;
  return in_set ? *in_set : take_character(glob) == character;
}

}  // namespace

bool matches_glob(const std::string& glob, const std::string& text) {
  std::string_view rest = glob;
  // Only the last star ever needs to take more.
  std::optional<std::string_view> after_star;
  std::size_t star_end = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (rest.starts_with('*')) {
      rest.remove_prefix(1);
      after_star = rest;
      star_end = at;
    } else if (take_match(rest, text[at])) {
      ++at;
    } else if (after_star) {
      rest = *after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return rest.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace plugboard::process
