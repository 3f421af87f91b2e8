#include "plugboard/process/windows/command_line.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/process/program_name.hpp"
#include "plugboard/process/windows/program_search.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {
namespace {

namespace fs = std::filesystem;
using Words = std::span<const std::string>;

constexpr std::size_t kLongestLine = 32'766;
constexpr std::size_t kLongestLineOfCmd = 8'191;
// Outside quotes, each of these ends a word for cmd.exe, or does worse.
constexpr std::string_view kSpecialToCmd = "&|<>^() \t";
constexpr std::array<std::string_view, 8> kVariablesOfCmd{
    "CD", "CMDCMDLINE", "CMDEXTVERSION", "DATE", "ERRORLEVEL", "HIGHESTNUMANODENUMBER", "RANDOM", "TIME"};

std::string quoted_if_need_be(const std::string& argument) {
  return argument.empty() || argument.find_first_of(" \t\n\v\"") != std::string::npos ? in_quotes(argument) : argument;
}

[[noreturn]] void refuse(std::size_t number, std::string_view fault) {
  throw UnsafeArgument(fmt::format(
      "it is run by cmd.exe, and {} {}. Start the program behind it directly, or pass the value in a variable",
      number == 0 ? "its path" : fmt::format("argument {}", number), fault));
}

// cmd.exe knows no escape inside quotes, so for it each quote in an argument ends or begins the quoted part.
void check_quotes(const std::string& word, std::size_t number) {
  bool is_exposed = false;
  for (const char character : word) {
    if (character == '"') is_exposed = !is_exposed;
    if (is_exposed && kSpecialToCmd.find(character) != std::string_view::npos)
      refuse(number, "has a space or one of & | < > ^ ( ) between double quotes, which cmd.exe would act on");
  }
  if (is_exposed) refuse(number, "has a double quote with no partner, which would expose all that follows");
}

// A batch file may ask for !NAME! to be filled in, even in quotes. A pair may span several words.
void check_delayed_variables(Words words, const Environment& environment) {
  std::optional<std::string> since_mark;
  for (std::size_t number = 0; number < words.size(); ++number) {
    for (const char character : words[number] + ' ') {
      if (character != '!') {
        if (since_mark) *since_mark += character;
        continue;
      }
      const std::string name = since_mark ? since_mark->substr(0, since_mark->find(':')) : "";
      if (environment.contains(name) || std::ranges::count(kVariablesOfCmd, boost::to_upper_copy(name)) > 0)
        refuse(number, "has a variable's name between two !, which cmd.exe may fill in");
      since_mark = "";
    }
  }
}

std::string quoted_for_cmd(const std::string& word) {
  // A batch file compares its arguments with their quotes, so a plain one gets none.
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char character) {
    return std::isalnum(static_cast<unsigned char>(character)) ||
           std::string_view(R"(#$+-./:@\_)").find(character) != std::string_view::npos;
  });
  return is_plain ? word : in_quotes(word);
}

// For cmd.exe /s /c, which drops the outer quotes.
std::string command_for_cmd(Words words, const Environment& environment) {
  std::string command;
  for (std::size_t number = 0; number < words.size(); ++number) {
    if (words[number].find_first_of("\r\n\x1a") != std::string::npos)
      refuse(number, "has a line break, at which cmd.exe would cut it off");
    // No escape for it holds, since a batch file may have its line read a second time.
    if (words[number].find('%') != std::string::npos)
      refuse(number, "has a %, which cmd.exe would take for a variable");
    check_quotes(words[number], number);
    command += (number == 0 ? "" : " ") + quoted_for_cmd(words[number]);
  }
  check_delayed_variables(words, environment);
  return "/s /c \"" + command + '"';
}

std::string joined(const fs::path& program, Words arguments) {
  std::string line = '"' + program.string() + '"';
  for (const std::string& argument : arguments) line += ' ' + quoted_if_need_be(argument);
  return line;
}

// As after `sh -c`, a single word is a command line that its author means to be read. Several are a program and its
// arguments, as in `cmd /c npx -y NAME`.
std::string line_for_cmd(const fs::path& cmd, Words arguments, const Environment& environment) {
  const auto is_run_switch = [](const std::string& word) { return boost::iequals(word, "/c"); };
  const auto run_switch = std::ranges::find_if(arguments, is_run_switch);
  // One of these may begin the command too, as /k and /cnpx do.
  const Words switches(arguments.begin(), run_switch);
  for (std::size_t i = 0; i < switches.size(); ++i) {
    if (quoted_for_cmd(switches[i]) != switches[i]) refuse(i + 1, "is neither plain nor behind a /c of its own");
  }
  std::string start = joined(cmd, switches);
  if (run_switch == arguments.end()) return start;
  std::vector<std::string> command(run_switch + 1, arguments.end());
  if (command.size() != 1) {
    // It would take a slash for the start of a switch.
    if (!command.empty()) std::ranges::replace(command.front(), '/', '\\');
    return start + ' ' + command_for_cmd(command, environment);
  }
  if (command.front().find_first_of("\r\n") != std::string::npos)
    throw UnsafeArgument("its command has several lines, of which cmd.exe would run only the first");
  return start + " /c \"" + command.front() + '"';
}

CommandLine within(std::size_t longest, CommandLine command) {
  const std::size_t length = widen(command.line).size();
  if (length <= longest) return command;
  throw UnsafeArgument(fmt::format("its command line has {} characters, and {} takes at most {}", length,
                                   longest == kLongestLine ? "Windows" : "cmd.exe", longest));
}

}  // namespace

std::string in_quotes(const std::string& argument) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char character : argument) {
    // Backslashes are escapes only in front of a quote.
    if (character == '"') quoted.append(backslashes + 1, '\\');
    backslashes = character == '\\' ? backslashes + 1 : 0;
    quoted += character;
  }
  return quoted.append(backslashes, '\\') + '"';
}

fs::path path_of_cmd() {
  std::array<wchar_t, MAX_PATH> folder{};
  ::GetSystemDirectoryW(folder.data(), folder.size());
  return fs::path(folder.data()) / "cmd.exe";
}

CommandLine make_command_line(const fs::path& program, const std::vector<std::string>& argv,
                              const Environment& environment) {
  const Words arguments = Words(argv).subspan(1);
  if (is_batch_file(program)) {
    std::vector<std::string> words = argv;
    words.front() = program.string();
    // With no AutoRun command of the user's, which might print.
    const std::string start = joined(path_of_cmd(), {}) + " /d /e:on /v:off ";
    return within(kLongestLineOfCmd, {path_of_cmd(), start + command_for_cmd(words, environment)});
  }
  if (program_name(program.string()) == "cmd")
    return within(kLongestLineOfCmd, {program, line_for_cmd(program, arguments, environment)});
  return within(kLongestLine, {program, joined(program, arguments)});
}

}  // namespace plugboard::process
