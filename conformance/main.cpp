#include <algorithm>
#include <fstream>
#include <thread>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/generated/replay.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/wire/version.hpp"

namespace {

using namespace plugboard;
using namespace plugboard::conformance;
using process::StandardStream;

constexpr int kNotConformant = 1;
constexpr int kCouldNotRun = 2;

struct Arguments {
  std::string dialect;
  std::string folder;
  std::vector<std::string> command;
  std::string calls_file;
  std::string json_file;
  double timeout = to_seconds(CheckOptions().timeout);
  CheckOptions options{.jobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U)};
  TerminalStyle style;
  FuzzOptions fuzz;
  std::string transcript_file;
};

void add_plugin_options(CLI::App& app, Arguments& arguments) {
  app.add_option("folder", arguments.folder, "A plugin's folder; or put its command after --");
  app.add_option("--dialect", arguments.dialect, "Needed for a command; a folder's manifest gives it");
  app.add_option("--timeout", arguments.timeout, "For each answer; an agent gets 3 times this, and a prompt 12 times")
      ->capture_default_str()
      ->check(CLI::Range(0.001, 86400.0).description(""))
      ->type_name("SECONDS");
}

void add_permission_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--exercise", arguments.options.exercise,
               "Allow generated calls of tools, and prompts, which may cost money");
  app.add_option("--calls", arguments.calls_file, "A JSON list of calls that are safe to make")->type_name("FILE");
  app.add_option("--seed", arguments.fuzz.seed, "For what fuzz generates")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber.description(""));
}

void add_check_options(CLI::App& app, Arguments& arguments) {
  add_plugin_options(app, arguments);
  add_permission_options(app, arguments);
  app.add_option("--only", arguments.options.only, "Report only these rules; may be repeated")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  app.add_option("--jobs", arguments.options.jobs, "Processes of the plugin at once")
      ->capture_default_str()
      ->check(CLI::Range(1, 256));
  app.add_option("--json", arguments.json_file, "Also write a JSON report; - for stdout")->type_name("FILE");
  app.add_flag("-v,--verbose", arguments.style.verbose, "List every rule");
}

// The command line without what selects rules or writes files.
std::vector<std::string> repeatable(std::span<char*> words) {
  std::vector<std::string> kept;
  bool is_command = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    is_command |= word == "--";
    const std::string name = word.substr(0, word.find('='));
    if (is_command || (name != "--only" && name != "--json")) {
      kept.push_back(word);
    } else if (name == word) {
      ++i;
    }
  }
  return kept;
}

void write_report(const std::string& file, const std::string& text) {
  if (file == "-") return fmt::print("{}", text);
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) {
    throw CannotRun(fmt::format("cannot write {}: {}", file, std::generic_category().message(errno)));
  }
}

// Also completes the options.
Target read_target(Arguments& arguments) {
  if (arguments.folder.empty() == arguments.command.empty()) {
    throw CannotRun("give either a plugin's folder, or its command after --; --help says more");
  }
  arguments.options.timeout = from_seconds(arguments.timeout);
  if (!arguments.calls_file.empty()) arguments.options.calls = read_calls(arguments.calls_file);
  return arguments.command.empty() ? Target::from_folder(arguments.folder, arguments.dialect)
                                   : Target::from_command(arguments.command, arguments.dialect);
}

int run_fuzz(Arguments& arguments) {
  const Target target = read_target(arguments);
  const FuzzReport report = fuzz(target, arguments.options, arguments.fuzz);
  if (report.failure) {
    if (arguments.transcript_file.empty())
      arguments.transcript_file = fmt::format("fuzz-seed-{}.jsonl", arguments.fuzz.seed);
    write_report(arguments.transcript_file, report.failure->transcript.text());
  }
  std::vector<std::string> repeat{arguments.style.command.front(), "replay", arguments.transcript_file,
                                  arguments.command.empty() ? arguments.folder : "--"};
  repeat.insert(repeat.end(), arguments.command.begin(), arguments.command.end());
  fmt::print("{}", terminal_fuzz_report(report, repeat));
  return report.failure ? kNotConformant : 0;
}

int run_replay(Arguments& arguments) {
  const auto recorded = transcript::Transcript::load(arguments.transcript_file);
  if (arguments.dialect.empty()) arguments.dialect = recorded.dialect->name;
  const bool is_offline = arguments.folder.empty() && arguments.command.empty();
  const std::optional<Target> target = is_offline ? std::nullopt : std::optional(read_target(arguments));
  const auto failure = target ? replay(recorded, *target, arguments.options) : validate(recorded);
  if (recorded.cut_short) fmt::print("The transcript's last line is cut short, and was left out.\n");
  fmt::print("{}",
             failure ? terminal_failure(*failure) : fmt::format("No fault in {} entries.\n", recorded.entries.size()));
  return failure ? kNotConformant : 0;
}

int run_check(Arguments& arguments) {
  const Target target = read_target(arguments);
  const bool shows_progress = process::wants_colour(StandardStream::error);
  const Report report = check(target, arguments.options, [&](const Rule& rule, std::size_t done, std::size_t total) {
    if (shows_progress) fmt::print(stderr, "\r\x1b[K[{}/{}] {}", done, total, rule.id);
  });
  if (shows_progress) fmt::print(stderr, "\r\x1b[K");

  const bool stdout_is_taken = arguments.json_file == "-";
  arguments.style.colour = process::wants_colour(stdout_is_taken ? StandardStream::error : StandardStream::output);
  fmt::print(stdout_is_taken ? stderr : stdout, "{}", terminal_report(report, arguments.style));
  if (!arguments.json_file.empty()) write_report(arguments.json_file, json_report(report));
  return report.conformant() ? 0 : kNotConformant;
}

std::vector<const Suite*> suites_of(const std::string& dialect) {
  std::vector<const Suite*> suites;
  for (const Suite& suite : all_suites()) {
    if (!suite.rules.empty() && (dialect.empty() || dialect == suite.dialect.name)) suites.push_back(&suite);
  }
  if (suites.empty()) throw CannotRun(fmt::format("there are no rules for the dialect {}", wire::quote(dialect)));
  return suites;
}

void explain(const std::string& id, const std::string& dialect) {
  std::string text;
  std::vector<std::string_view> known;
  for (const Suite* suite : suites_of(dialect)) {
    if (const Rule* rule = suite->find(id)) text += terminal_explanation(*suite, *rule);
    for (const Rule& rule : suite->rules) known.push_back(rule.id);
  }
  if (text.empty()) throw CannotRun(fmt::format("there is no rule {}{}", wire::quote(id), wire::suggest(id, known)));
  fmt::print("{}", text);
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Checks a plugin against its protocol, and says what is wrong and how to fix it.", "plugboard-check");
  app.set_version_flag("--version", "plugboard-check " + std::string(version()));
  app.footer(
      "  plugboard-check my-plugin/\n  plugboard-check --dialect ora-ipc -- python3 plugin.py\n\n"
      "Exit status: 0 conformant, 1 not conformant, 2 could not run.");
  Arguments arguments;
  add_check_options(app, arguments);

  bool list_as_json = false;
  CLI::App& list = *app.add_subcommand("rules", "List the rules");
  list.add_flag("--json", list_as_json, "As JSON");
  list.add_option("--dialect", arguments.dialect, "Only this dialect's");
  std::string rule_id;
  CLI::App& explanation = *app.add_subcommand("explain", "Describe one rule");
  explanation.add_option("rule", rule_id, "Its id")->required();
  explanation.add_option("--dialect", arguments.dialect, "Only for this dialect");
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

  // What follows -- is the plugin's own, even words that are subcommands here.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  arguments.command.assign(std::min(dashes + 1, end), end);
  arguments.style.command = repeatable({argv, end});
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kCouldNotRun;
  }
  try {
    if (fuzzing) return run_fuzz(arguments);
    if (replaying) return run_replay(arguments);
    if (list) fmt::print("{}", (list_as_json ? json_rule_list : terminal_rule_list)(suites_of(arguments.dialect)));
    if (explanation) explain(rule_id, arguments.dialect);
    return list || explanation ? 0 : run_check(arguments);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "plugboard-check: {}\n", wire::printable(error.what()));
    return kCouldNotRun;
  }
}
