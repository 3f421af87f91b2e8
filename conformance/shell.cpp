#include "plugboard/conformance/shell.hpp"

#include <algorithm>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {
namespace {

// For text in single quotes. Not as $'...', which some shells still lack.
std::string with_other_bytes_printed(const std::string& quoted) {
  std::string text;
  for (const char byte : quoted) {
    if ((byte >= ' ' && byte <= '~') || byte == '\n') {
      text += byte;
    } else {
      text += fmt::format(R"sh('"$(printf '\{:03o}')"')sh", static_cast<unsigned char>(byte));
    }
  }
  return text;
}

}  // namespace

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  const std::string quoted = "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
  return wire::printable_but(word, "\n") == word ? quoted : with_other_bytes_printed(quoted);
}

std::string shell_command(std::vector<std::string> command) {
  std::ranges::transform(command, command.begin(), shell_word);
  return boost::join(command, " ");
}

}  // namespace plugboard::conformance
