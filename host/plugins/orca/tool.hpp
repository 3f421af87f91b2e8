#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/orca/cli.hpp"

namespace plugboard::orca {

struct Argument {
  std::string name;
  Json schema;
  bool required = false;
  Json default_value = {};
  std::optional<std::pair<int, int>> range = {};  // The schema profile cannot state one.
};

Argument text(std::string name, int max_length, const std::string& description);
Argument optional(Argument argument);
Argument number(std::string name, std::pair<int, int> range, const Json& default_value, const std::string& description);
Argument choice(std::string name, const std::vector<std::string>& words, const Json& default_value,
                const std::string& description);
Argument run_id();
Argument dispatch_id();
Argument from_terminal();
Argument worktree();
Argument retry_request();

// One call of a tool.
struct Request {
  // Null for an argument that was left out and has no default.
  [[nodiscard]] const Json& operator[](const std::string& name) const { return arguments.at(name); }
  // The argument retryRequest, or null. Throws Failure unless it is a UUID.
  [[nodiscard]] const Json& retry_id() const;
  // These run a command, and give its receipt.
  [[nodiscard]] Json read(const Command& command) const { return stamped(cli.read(command)); }
  [[nodiscard]] Json mutate(Command command) const;
  // For a result that the plugin has put together.
  [[nodiscard]] Json local(const Json& result) const { return stamped({{"result", result}}); }
  // Adds what every successful result has: "ok" and "operation".
  [[nodiscard]] Json stamped(Json value) const;

  std::string operation;
  Json arguments;
  Cli cli;
};

enum class Kind { read_only, effectful, destructive };

struct Tool {
  std::string operation;  // Its name, without "orca_".
  Kind kind;
  std::string description;
  std::vector<Argument> arguments;
  Json (*handler)(const Request&);
};

std::vector<Tool> run_tools();
std::vector<Tool> worker_tools();
std::vector<Tool> transcript_tools();
std::vector<Tool> mail_tools();

sdk::Tool to_sdk(Tool tool, std::shared_ptr<CliSettings> settings);

}  // namespace plugboard::orca
