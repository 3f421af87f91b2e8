#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "plugboard/sdk/plugin.hpp"

// A command line as a tool, whatever parses it. Each call runs in a fresh copy of this program, which goes through
// `main` as far as `Plugin::serve`. So nothing is left over between calls, and all that it prints, or its children do,
// is caught.
namespace plugboard::sdk {

// What the call has besides its arguments. The process's own directory is never changed.
struct CommandContext {
  std::string cwd;
  std::map<std::string, std::string> credentials;
};
// Empty when the program is run as an ordinary command.
const CommandContext& command_context();

// What a parser made of the arguments, if the command did not run.
struct CommandReport {
  enum class Kind { help, usage_error } kind;
  std::string message;  // The help's text, or what is wrong.
  Json command;         // A description of the one that was meant.
};
// It prints as a command does, and returns its exit status or a report.
using Command = std::function<std::variant<int, CommandReport>(std::vector<std::string> arguments)>;

// Its parameters are `args` and `cwd`, and its result is {output}, with `help` beside that if help was asked for.
Tool command_tool(std::string name, std::string description, Command command);

// The tool that this copy of the program was started for, or nothing. Its children do not inherit that.
std::string take_command_marker();

}  // namespace plugboard::sdk
