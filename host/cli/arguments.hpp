#pragma once

#include <variant>

#include "plugboard/cli/commands.hpp"

namespace plugboard::cli {

enum class Command { serve, mcp, scan, call, prompt, inspect, create };

// The command line of plugboard.
struct Arguments {
  Command command = Command::serve;
  runtime::HostOptions host;
  http::ServerOptions server;
  LogOptions log;
  bool serves_mcp = false;
  bool scans_as_json = false;
  McpArguments mcp;
  CallArguments call;
  PromptArguments prompt;
  InspectArguments inspect;
  NewArguments create;
};

// Or the exit status, if it has printed the help, the version or a mistake.
std::variant<Arguments, int> read_arguments(int argc, char** argv);

}  // namespace plugboard::cli
