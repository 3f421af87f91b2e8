#include <algorithm>
#include <cmath>
#include <thread>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/cli/commands.hpp"
#include "plugboard/conformance/scratch.hpp"
#include "plugboard/process/interrupt.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/wire/version.hpp"

namespace {

using namespace plugboard;
using namespace plugboard::conformance;

void add_seconds(CLI::App& app, const std::string& name, Duration& setting, double least, const std::string& about) {
  const auto set = [name, &setting](double seconds) {
    if (std::isnan(seconds)) throw CLI::ValidationError(name, "must be a number");
    setting = from_seconds(seconds);
  };
  app.add_option_function<double>(name, set, about)
      ->check(CLI::Range(least, 86400.0).description(""))
      ->type_name("SECONDS");
}

void add_timeout(CLI::App& app, CheckOptions& options) {
  add_seconds(app, "--timeout", options.timeout, 0.001,
              "For each answer, 10 by default; a first start, agents, tools and prompts get a multiple");
}

void add_plugin_options(CLI::App& app, Arguments& arguments) {
  app.add_option("folder", arguments.folder, "A plugin's folder; or put its command after --");
  app.add_option("--dialect", arguments.dialect, "Needed for a command; a folder's manifest gives it");
  add_timeout(app, arguments.options);
}

void add_permission_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--exercise", arguments.options.exercise,
               "Allow generated calls of tools, and prompts, which may cost money");
  app.add_option("--calls", arguments.calls_file, "A JSON list of calls that are safe to make")->type_name("FILE");
  app.add_option("--reverse", arguments.reverse_file,
                 "Answers to the plugin's calls of its host, in place of stand-ins")
      ->type_name("FILE");
  app.add_option("--seed", arguments.options.seed, "For what is generated")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber.description(""));
}

void add_rule_options(CLI::App& app, Arguments& arguments) {
  CheckOptions& options = arguments.options;
  const auto set_shard = [&options](const std::string& text) {
    std::vector<std::string> parts;
    boost::split(parts, text, [](char each) { return each == '/'; });
    const auto number = [&](std::size_t i) {
      return parts.size() == 2 && wire::is_valid_json(parts[i]) ? wire::JsonView(parts[i]).integer().value_or(0) : 0;
    };
    if (number(0) < 1 || number(0) > number(1))
      throw CLI::ValidationError("--shard", "must be I/N, with I from 1 to N");
    options.shard = static_cast<std::size_t>(number(0) - 1);
    options.shards = static_cast<std::size_t>(number(1));
  };
  app.add_option("--only", options.only, "Report only these rules; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  app.add_option_function<std::string>("--shard", set_shard, "Take part I of N of the rules, counting from 1")
      ->type_name("I/N");
  app.add_option("--baseline", arguments.baseline_file, "The ids of rules that are known to fail, one a line")
      ->type_name("FILE");
  app.add_option("--jobs", options.jobs, "Conversations at once")->capture_default_str()->check(CLI::Range(1, 256));
  app.add_option("--json", arguments.json_file, "Also write a JSON report; - for stdout")->type_name("FILE");
  app.add_option("--junit", arguments.junit_file, "Also write a JUnit XML report")->type_name("FILE");
  app.add_option("--html", arguments.html_file, "Also write a page with each rule's conversation")->type_name("FILE");
  app.add_flag("-v,--verbose", arguments.style.verbose, "List every rule");
}

CLI::App& add_other_side(CLI::App& app, Arguments& arguments, const std::string& name, const std::string& about,
                         const std::string& how) {
  CLI::App& command = *app.add_subcommand(name, about);
  add_timeout(command, arguments.options);
  add_rule_options(command, arguments);
  return *command.footer(how);
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Checks a plugin against its protocol, and says what is wrong and how to fix it.", "plugboard-check");
  app.set_version_flag("--version", "plugboard-check " + std::string(version()));
  Arguments arguments{.words = {argv, argv + argc},
                      .options = {.jobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U)}};
  add_plugin_options(app, arguments);
  add_permission_options(app, arguments);
  add_seconds(app, "--idle", arguments.options.idle, 0,
              "How long one process is left alone and watched, 3.5 by default");
  add_rule_options(app, arguments);

  CLI::App& list = *app.add_subcommand("rules", "List the rules");
  bool as_json = false;
  bool as_markdown = false;
  list.add_flag("--json", as_json, "As JSON");
  list.add_flag("--markdown", as_markdown, "As the manual's page")->excludes("--json");
  list.add_option("--dialect", arguments.dialect, "Only those of this dialect, or of host or client");
  std::string rule_id;
  CLI::App& explanation = *app.add_subcommand("explain", "Describe one rule");
  explanation.add_option("rule", rule_id, "Its id")->required();
  explanation.add_option("--dialect", arguments.dialect, "Only for this dialect");
  const CLI::App& host = add_other_side(app, arguments, "host", "Check a server of the ora-ipc REST API",
                                        "Its command follows, after --. It gets ORA_DATA_DIR, ORA_PORT, ORA_HOST and "
                                        "ORA_BUN_PATH,\nand {data} and {port} in it are replaced.");
  const CLI::App& client =
      add_other_side(app, arguments, "client", "Check an ACP client",
                     "A command that makes it start an agent and prompt it follows, after --. In it, {agent} becomes\n"
                     "the agent's program, {plugin} a plugin folder for that, and {cwd} a folder to work in.");
  CLI::App& fuzzing = *app.add_subcommand("fuzz", "Try generated conversations, and shrink one that fails");
  add_plugin_options(fuzzing, arguments);
  add_permission_options(fuzzing, arguments);
  fuzzing.add_option("--runs", arguments.fuzz.runs, "Conversations to try (default: 100, or as many as fit in 20 s)")
      ->check(CLI::Range(1, 100'000'000));
  fuzzing.add_option("-o,--output", arguments.transcript_file, "For the failing one (default: fuzz-seed-N.jsonl)");
  CLI::App& replaying =
      *app.add_subcommand("replay", "Play the host of a transcript; with no plugin, only validate it");
  replaying.add_option("transcript", arguments.transcript_file, "Its file")->required();
  add_plugin_options(replaying, arguments);
  app.footer(
      "  plugboard-check my-plugin/\n  plugboard-check --dialect executa -- python3 plugin.py\n\nExit status: 0 "
      "conformant, 1 not conformant, 2 could not run.");

  // What follows -- is the plugin's own, even words that are subcommands here.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  arguments.command.assign(std::min(dashes + 1, end), end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return process::print_usage(app, error);
  }
  process::before_dying_of_interrupt(remove_all_scratch_folders);
  try {
    if (fuzzing) return run_fuzz(arguments);
    if (replaying) return run_replay(arguments);
    if (host || client) return check_other_side(host ? "host" : "client", arguments);
    if (!list && !explanation) return check_plugin(arguments);
    const auto render = as_json ? json_rule_list : as_markdown ? markdown_rule_list : terminal_rule_list;
    if (list) process::print(render(suites_of(arguments.dialect)));
    if (explanation) process::print(explain(rule_id, arguments.dialect));
    return 0;
  } catch (const std::runtime_error& error) {
    process::print_aside(fmt::format("plugboard-check: {}\n", wire::printable_lines(error.what())));
    return kCouldNotRun;
  }
}
