#include "plugboard/conformance/shell.hpp"

#include <algorithm>

#include <boost/algorithm/string/join.hpp>

#include "plugboard/process/shell.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {

std::string shell_word(const std::string& word) {
  return wire::printable_but(word, "\n") == word ? process::shell_word(word) : process::shell_word_in_ascii(word);
}

std::string shell_command(std::vector<std::string> command) {
  std::ranges::transform(command, command.begin(), shell_word);
  return boost::join(command, " ");
}

}  // namespace plugboard::conformance
