#include <CLI/CLI.hpp>

#include "plugboard/process/command_line.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/sdk/agent_bootstrap.hpp"
#include "plugboard/wire/version.hpp"

int main(int argc, char** argv) {
  using namespace plugboard;
  CLI::App app("An ora-ipc plugin that carries the traffic of an ACP agent.", "plugboard-tunnel");
  process::read_only_dashes_as_options(app);
  app.set_version_flag("--version", "plugboard-tunnel " + std::string(version()));
  sdk::AgentOptions options;
  const auto add_seconds = [&](const std::string& name, Duration& target, const std::string& help) {
    process::add_seconds_in_range(app, name, target, {.least = 0.001, .most = kMaxSeconds}, help);
  };
  add_seconds("--start-timeout", options.start_timeout, "For the agent to answer initialize (default: 120)");
  add_seconds("--call-timeout", options.call_timeout, "For it to answer anything else but a prompt (default: 600)");
  app.add_flag("--fs", options.writes_files, "Let it read and write the files of its sessions through fs/*");
  app.add_flag("--fs-read", options.reads_files, "Let it read them");
  app.add_flag("--terminal", options.has_terminals, "Let it run commands through terminal/*");
  add_seconds("--terminal-timeout", options.terminal_timeout, "Such a command is killed after this (default: 3600)");
  app.add_option("command", options.command, "The agent and its arguments, after --")->required();
  app.footer(process::examples({"plugboard-check --dialect ora-ipc -- plugboard-tunnel --fs -- plugboard-mock acp"}));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return process::print_usage(app, error);
  }
  return sdk::run_agent_bootstrap(options);
}
