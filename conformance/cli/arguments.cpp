#include "plugboard/conformance/cli/arguments.hpp"

#include <algorithm>
#include <thread>

#include <CLI/CLI.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/cli/slips.hpp"
#include "plugboard/process/command_line.hpp"
#include "plugboard/process/usage.hpp"
#include "plugboard/rpc/credential_option.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::conformance {
namespace {

using process::examples;

constexpr double kSecondsInADay = 86400;

void add_conversation_options(CLI::App& app, Arguments& arguments) {
  process::add_seconds_in_range(
      app, "--timeout", arguments.options.timeout, {.least = 0.001, .most = kSecondsInADay},
      "For each answer, 10 by default; a first start, agents, tools and prompts get a multiple");
  app.add_flag("--trace", arguments.traces, "Print each message on stderr as it passes");
}

void add_plugin_options(CLI::App& app, Arguments& arguments) {
  app.add_option("folder", arguments.folder,
                 "A plugin's folder, or a server's name in --mcp-config; or put its command after --");
  app.add_option("--mcp-config", arguments.mcp_config_file,
                 "An MCP client's configuration; with no name, all its servers are checked")
      ->type_name("FILE");
  app.add_option("--dialect", arguments.dialect, "Needed for a command; a folder's manifest gives it");
  add_conversation_options(app, arguments);
}

void add_revision_option(CLI::App& app, Arguments& arguments) {
  app.add_option("--revision", arguments.options.revision,
                 "Of MCP, such as 2025-06-18; by default the one that the server prefers")
      ->type_name("DATE");
}

void add_permission_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--exercise", arguments.options.exercise,
               "Allow generated calls of tools, and prompts, which may cost money");
  app.add_option("--calls", arguments.calls_file, "A JSON list of calls that are safe to make")->type_name("FILE");
  rpc::add_credential_option(app, arguments.options.credentials);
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
  app.add_option("--jobs", options.jobs, "Conversations at once; with --trace, 1 by default")
      ->capture_default_str()
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N");
}

void add_verdict_options(CLI::App& app, Arguments& arguments) {
  const auto set_fail_on = [&fail_on = arguments.fail_on](const std::vector<std::string>& words) {
    fail_on.should |= std::ranges::count(words, "should") > 0;
    fail_on.untested |= std::ranges::count(words, "untested") > 0;
  };
  app.add_option_function<std::vector<std::string>>("--fail-on", set_fail_on,
                                                    "Also exit with 1 for a warning, or for what is left untested")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"must", "should", "untested"}).description(""))
      ->type_name("must|should|untested");
  app.add_option("--baseline", arguments.baseline_file, "The ids of rules that are known to fail, one a line")
      ->type_name("FILE");
  app.add_option("--write-baseline", arguments.new_baseline_file, "Make or update such a file, from what fails now")
      ->type_name("FILE");
  app.add_option("--json", arguments.json_file, "Also write a JSON report; - for stdout")->type_name("FILE");
  app.add_option("--junit", arguments.junit_file, "Also write a JUnit XML report")->type_name("FILE");
  app.add_option("--html", arguments.html_file, "Also write a page with each rule's conversation")->type_name("FILE");
  app.add_flag("-v,--verbose", arguments.style.verbose, "List every rule");
}

// Each sets the job when it is used.
CLI::App& add_job(CLI::App& app, Arguments& arguments, Job job, const std::string& name, const std::string& about) {
  return *app.add_subcommand(name, about)->callback([&arguments, job] { arguments.job = job; });
}

void add_other_side_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--dialect", arguments.dialect, "The protocol that it speaks to its plugin or agent");
  add_conversation_options(command, arguments);
  add_rule_options(command, arguments);
  add_verdict_options(command, arguments);
}

void add_rules(CLI::App& app, Arguments& arguments) {
  CLI::App& list = add_job(app, arguments, Job::list_rules, "rules", "List the rules");
  list.add_flag("--json", arguments.lists_as_json, "As JSON");
  list.add_flag("--markdown", arguments.lists_as_markdown, "As the manual's page")->excludes("--json");
  list.add_option("--dialect", arguments.dialect, "Only those of this dialect, or of host, client or mcp-client");
  list.footer(examples({"plugboard-check rules --dialect mcp"}));
}

void add_explain(CLI::App& app, Arguments& arguments) {
  CLI::App& explanation = add_job(app, arguments, Job::explain, "explain", "Describe one rule");
  explanation.add_option("rule", arguments.rule_id, "Its id")->required();
  explanation.add_option("--dialect", arguments.dialect, "Only for this dialect");
  explanation.footer(examples({"plugboard-check explain framing/no-stray-text"}));
}

void add_host(CLI::App& app, Arguments& arguments) {
  CLI::App& host = add_job(app, arguments, Job::check_host, "host", "Check a server of the ora-ipc REST API");
  add_other_side_options(host, arguments);
  host.footer(
      "Its command follows, after --. It gets ORA_DATA_DIR, ORA_PORT, ORA_HOST and ORA_BUN_PATH,\n"
      "and {data} and {port} in it are replaced.\n\n" +
      examples({"plugboard-check host -- plugboard serve --port {port} --data-dir {data} --call-timeout 5"}));
}

void add_client(CLI::App& app, Arguments& arguments) {
  CLI::App& client = add_job(app, arguments, Job::check_client, "client", "Check an ACP or MCP client");
  add_other_side_options(client, arguments);
  client.footer(
      "A command that makes it start an agent and prompt it follows, after --. In it, {agent} becomes\n"
      "the agent's program, {plugin} a plugin folder for that, and {cwd} a folder to work in.\n"
      "An MCP client (--dialect mcp) is to list the tools of {server}, or of the .mcp.json {config},\n"
      "and to call echo.\n\n" +
      examples({"plugboard-check client -- plugboard prompt {plugin} Hello",
                R"(plugboard-check client --dialect mcp -- plugboard call {plugin} echo '{"text": "Hello"}')"}));
}

void add_fuzz(CLI::App& app, Arguments& arguments) {
  CLI::App& fuzzing =
      add_job(app, arguments, Job::fuzz, "fuzz", "Try generated conversations, and shrink one that fails");
  add_plugin_options(fuzzing, arguments);
  add_revision_option(fuzzing, arguments);
  add_permission_options(fuzzing, arguments);
  fuzzing.add_option("--runs", arguments.fuzz.runs, "Conversations to try (default: 100, or as many as fit in 20 s)")
      ->check(CLI::Range(1, 100'000'000));
  fuzzing.add_option("-o,--output", arguments.transcript_file, "For the failing one (default: fuzz-seed-N.jsonl)");
  fuzzing.footer(examples({"plugboard-check fuzz --exercise --runs 20 greeter"}));
}

void add_replay(CLI::App& app, Arguments& arguments) {
  CLI::App& replaying =
      add_job(app, arguments, Job::replay, "replay", "Play the host of a transcript; with no plugin, only validate it");
  replaying.add_option("transcript", arguments.transcript_file, "Its file")->required();
  add_plugin_options(replaying, arguments);
  replaying.footer(examples({"plugboard-check replay transcript.jsonl greeter"}));
}

// An option may stand before a subcommand that has it too, since both set the same thing.
void refuse_options_left_unread(const CLI::App& app, const CLI::App& subcommand) {
  for (const CLI::Option* const early : app.get_options()) {
    if (early->count() == 0) continue;
    const std::string name = early->get_name();
    const std::string shown = early->get_positional() ? "the folder " + early->results().front() : name;
    const CLI::Option* const own = subcommand.get_option_no_throw(name);
    if (!own || own->get_expected_min() != early->get_expected_min())
      throw CLI::ValidationError(fmt::format("{} does not apply to {}", shown, subcommand.get_name()));
    if (own->count() > 0 && own->results() != early->results())
      throw CLI::ValidationError(fmt::format("{} is given both before and after {}", name, subcommand.get_name()));
  }
}

bool was_given(const CLI::App& app, const std::string& name) {
  const CLI::Option* const option = app.get_option_no_throw(name);
  return (option && option->count() > 0) ||
         std::ranges::any_of(app.get_subcommands(), [&](const CLI::App* each) { return was_given(*each, name); });
}

void weigh_options_together(const CLI::App& app, Arguments& arguments) {
  for (const CLI::App* const subcommand : app.get_subcommands()) {
    refuse_options_left_unread(app, *subcommand);
    const bool runs_nothing = arguments.job == Job::list_rules || arguments.job == Job::explain;
    if (runs_nothing && !arguments.command.empty())
      throw CLI::ValidationError("a command after -- does not apply to " + subcommand->get_name());
  }
  if (arguments.traces && !was_given(app, "--jobs")) arguments.options.jobs = 1;

  arguments.notices = slips_in_command(arguments);
  if (arguments.job == Job::check_plugin && was_given(app, "--seed") && !arguments.options.exercise)
    arguments.notices.emplace_back("--seed has no effect without --exercise");
  if (was_given(app, "--credential") && !arguments.options.exercise && arguments.calls_file.empty())
    arguments.notices.emplace_back("--credential reaches no tool without --exercise or --calls");
  arguments.options.seeks_races = arguments.job == Job::fuzz;
  const bool has_plugin = !arguments.folder.empty() || !arguments.command.empty() || !arguments.mcp_config_file.empty();
  if (arguments.job == Job::replay && was_given(app, "--timeout") && !has_plugin)
    arguments.notices.emplace_back("--timeout has no effect without a plugin");
}

CLI::ExtrasError with_advice(const CLI::App& app, const CLI::ExtrasError& error) {
  const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> options;
  for (const CLI::Option* const option : used.get_options()) options.push_back(option->get_name());
  const std::vector<std::string> extra_words = app.remaining(/*recurse=*/true);
  const std::string advice = extra_words.empty() ? "" : advice_on_extra_word(extra_words.front(), options);
  if (advice.empty()) return error;
  return {fmt::format("{}\n{}", error.what(), advice), CLI::ExitCodes::ExtrasError};
}

}  // namespace

std::variant<Arguments, int> read_arguments(int argc, char** argv) {
  CLI::App app("Checks a plugin against its protocol, and says what is wrong and how to fix it.", "plugboard-check");
  process::read_only_dashes_as_options(app);
  app.set_version_flag("--version", "plugboard-check " + std::string(version()));
  Arguments arguments{.words = {argv, argv + argc},
                      .options = {.jobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U)}};
  add_plugin_options(app, arguments);
  add_revision_option(app, arguments);
  add_permission_options(app, arguments);
  process::add_seconds_in_range(app, "--idle", arguments.options.idle, {.least = 0, .most = kSecondsInADay},
                                "How long one process is left alone and watched, 3.5 by default");
  add_rule_options(app, arguments);
  add_verdict_options(app, arguments);
  app.add_flag("--watch", arguments.watches, "Check again whenever the plugin's folder changes, until Ctrl-C");
  app.add_flag("--progress", arguments.prints_progress, "For programs: print a JSON line on stderr at each step");
  add_rules(app, arguments);
  add_explain(app, arguments);
  add_host(app, arguments);
  add_client(app, arguments);
  add_fuzz(app, arguments);
  add_replay(app, arguments);
  app.require_subcommand(0, 1);
  app.footer(examples({"plugboard-check --exercise greeter", "plugboard-check --dialect mcp -- python3 server.py",
                       "plugboard-check --mcp-config .mcp.json"}) +
             "\nExit status: 0 conformant, 1 not conformant or failed by --fail-on, 2 could not run.");

  const process::SplitCommandLine split = process::split_at_dashes(argc, argv);
  arguments.command = split.command;
  try {
    app.parse(split.own_count, argv);
    weigh_options_together(app, arguments);
  } catch (const CLI::ExtrasError& error) {
    return process::print_usage(app, with_advice(app, error));
  } catch (const CLI::ParseError& error) {
    return process::print_usage(app, error);
  }
  return arguments;
}

}  // namespace plugboard::conformance
