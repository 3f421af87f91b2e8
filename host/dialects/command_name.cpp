#include "plugboard/dialects/command_name.hpp"

#include <algorithm>
#include <filesystem>
#include <regex>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "plugboard/process/paths.hpp"
#include "plugboard/process/program_name.hpp"
#include "plugboard/rpc/redactor.hpp"

namespace plugboard::dialects {
namespace {

namespace fs = std::filesystem;

bool runs_other_programs(const std::string& word) {
  static const std::regex launcher(
      R"((python|pypy|ruby|perl|php|lua)[\d.]*|node(js)?|deno|bunx?|npx|npm|pnpm|yarn|tsx|)"
      R"(uvx?|pipx|poetry|go|cargo|java|dotnet|(ba|da|z)?sh|env|cmd|py|run|exec|dlx)");
  const std::string name = process::program_name(word);
  // std::regex recurses once for each character, and no launcher has a longer name.
  constexpr std::size_t kMaxLauncherBytes = 15;
  return name.size() <= kMaxLauncherBytes && std::regex_match(name, launcher);
}

bool is_file(const std::string& word) {
  std::error_code unreadable;
  return fs::is_regular_file(word, unreadable);
}

// A file, or else a word that is no option, assignment or inline script.
bool is_plain_word(const std::string& word) {
  const bool is_option = word.starts_with('-') || (word.starts_with('/') && word.size() == 2);
  return is_file(word) || (!word.empty() && !is_option && word.find_first_of(" =\n") == std::string::npos);
}

// The words of a command that may name what it runs.
std::vector<std::string> possible_names(const std::vector<std::string>& command) {
  std::vector<std::string> words;
  std::ranges::copy_if(command, std::back_inserter(words), is_plain_word);
  std::erase_if(words, runs_other_programs);
  rpc::Redactor redactor;
  redactor.learn_from(process::own_environment());
  redactor.learn_from_command(command);
  std::erase_if(words, [&](const std::string& word) { return redactor.text(word) != word; });
  // A shell's -c has the script inside one word.
  std::vector<std::string> pieces;
  boost::split(pieces, command.back(), boost::is_any_of(" ;|&()'\""));
  std::ranges::copy_if(pieces, std::back_inserter(words),
                       [](const std::string& piece) { return is_file(piece) && !runs_other_programs(piece); });
  return words;
}

}  // namespace

std::string name_of_command(const std::vector<std::string>& command) {
  std::string program = fs::path(command.front()).filename().string();
  if (!runs_other_programs(program)) return program;
  const std::vector<std::string> words = possible_names(command);
  if (words.empty()) return command.size() > 1 ? fmt::format("inline {} script", program) : program;
  // An option's value may come first.
  const auto script = std::ranges::find_if(words, is_file);
  const std::string& word = script == words.end() ? words.front() : *script;
  std::error_code unreadable;
  return fs::exists(word, unreadable) ? process::real_path(word, unreadable).filename().string() : word;
}

}  // namespace plugboard::dialects
