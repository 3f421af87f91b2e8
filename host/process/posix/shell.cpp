#include "plugboard/process/shell.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <unistd.h>

namespace plugboard::process {

std::vector<std::string> shell_command(const std::string& line) {
  return {::access("/bin/bash", X_OK) == 0 ? "/bin/bash" : "/bin/sh", "-c", "--", line};
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

// Not as $'...', which some shells still lack.
std::string shell_word_in_ascii(const std::string& word) {
  std::string text;
  for (const char byte : shell_word(word)) {
    if ((byte >= ' ' && byte <= '~') || byte == '\n') {
      text += byte;
    } else {
      text += fmt::format(R"sh('"$(printf '\{:03o}')"')sh", static_cast<unsigned char>(byte));
    }
  }
  return text;
}

}  // namespace plugboard::process
