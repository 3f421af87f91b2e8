#include "plugboard/process/shell.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "plugboard/process/windows/command_line.hpp"

namespace plugboard::process {

std::vector<std::string> shell_command(const std::string& line) {
  return {path_of_cmd().string(), "/d", "/s", "/c", line};
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain = R"(abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/\.:)";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  if (word.find_first_of("\"%") == std::string::npos) return in_quotes(word);
  // With the signs outside the quotes, what stands between two of them is no variable's name.
  std::vector<std::string> pieces;
  boost::split(pieces, word, boost::is_any_of("%"));
  for (std::string& piece : pieces) piece = piece.empty() ? "" : in_quotes(piece);
  // cmd.exe knows no escape for a quote inside quotes. With a caret before each, it sees none at all.
  std::string escaped;
  for (const char character : boost::join(pieces, "%")) {
    if (std::string_view("\"^&|<>()").find(character) != std::string_view::npos) escaped += '^';
    escaped += character;
  }
  return escaped;
}

std::string shell_word_in_ascii(const std::string& word) {
  std::string ascii = word;
  std::ranges::replace_if(ascii, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
  return shell_word(ascii);
}

}  // namespace plugboard::process
