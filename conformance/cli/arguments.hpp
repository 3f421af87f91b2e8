#pragma once

#include <string>
#include <variant>
#include <vector>

#include "plugboard/conformance/generated/fuzz.hpp"
#include "plugboard/conformance/reports/reports.hpp"

namespace plugboard::conformance {

enum class Job { check_plugin, check_host, check_client, fuzz, replay, list_rules, explain };

// The command line of plugboard-check.
struct Arguments {
  Job job = Job::check_plugin;
  std::vector<std::string> words;  // All of it.
  std::string dialect;
  std::string folder;  // With `mcp_config_file`, the name of a server.
  std::string mcp_config_file;
  std::vector<std::string> command;
  std::string calls_file;
  std::string reverse_file;
  std::string baseline_file;
  std::string new_baseline_file;
  std::string json_file;
  std::string junit_file;
  std::string html_file;
  std::string transcript_file;
  std::string rule_id;
  bool traces = false;
  bool prints_progress = false;
  bool watches = false;
  bool lists_as_json = false;
  bool lists_as_markdown = false;
  CheckOptions options;
  FailOn fail_on;
  TerminalStyle style;
  FuzzOptions fuzz;
  std::vector<std::string> notices;  // On options that are allowed, but have no effect beside the others.
};

// Or the exit status, if it has printed the help, the version or a mistake.
std::variant<Arguments, int> read_arguments(int argc, char** argv);

}  // namespace plugboard::conformance
