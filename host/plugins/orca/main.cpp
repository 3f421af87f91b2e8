#include <algorithm>

#include "plugboard/orca/reply.hpp"
#include "plugboard/orca/shared_state.hpp"
#include "plugboard/orca/tool.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/wire/version.hpp"

using namespace plugboard;

namespace {

bool is_own_option(std::string_view word) {
  constexpr std::string_view kOptions[] = {"-h", "--help", "--version", "--dialect", "--one-shot", "--pretty"};
  return std::ranges::count(kOptions, word.substr(0, word.find('='))) > 0;
}

}  // namespace

int main(int argc, char** argv) try {
  sdk::Plugin plugin({.name = "plugboard-orca",
                      .version = std::string(version()),
                      .description = "Orchestrates agents through the Orca CLI, which ORCA_BIN names",
                      .one_at_a_time = true});
  const auto settings = std::make_shared<orca::CliSettings>(orca::CliSettings::from_environment());
  for (const auto family : {orca::run_tools, orca::worker_tools, orca::transcript_tools, orca::mail_tools}) {
    for (orca::Tool& tool : family()) plugin.add(orca::to_sdk(std::move(tool), settings));
  }
  plugin.on_invalid_arguments(
      [](const sdk::InvalidArguments& problem) { throw orca::to_tool_failure({"invalid_arguments", problem.what()}); });
  orca::remove_old_drafts();
  // A runner.toml that was written for the Node plugin still has Node's arguments.
  const bool has_nodes_arguments = argc > 1 && !is_own_option(argv[1]);
  if (has_nodes_arguments) process::print_aside("plugboard-orca: its arguments are taken for Node's, and ignored\n");
  return plugin.run(has_nodes_arguments ? 1 : argc, argv, {.dialect = sdk::Dialect::webcodex});
} catch (const std::invalid_argument& problem) {
  process::print_aside(std::string("plugboard-orca: ") + problem.what() + '\n');
  return 2;
}
