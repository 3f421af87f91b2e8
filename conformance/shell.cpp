#include "plugboard/conformance/shell.hpp"

#include <algorithm>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace plugboard::conformance {

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

std::string shell_command(std::vector<std::string> command) {
  std::ranges::transform(command, command.begin(), shell_word);
  return boost::join(command, " ");
}

}  // namespace plugboard::conformance
