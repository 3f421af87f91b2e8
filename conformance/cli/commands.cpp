#include "plugboard/conformance/cli/commands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/cli/listed_servers.hpp"
#include "plugboard/conformance/cli/outputs.hpp"
#include "plugboard/conformance/generated/replay.hpp"
#include "plugboard/conformance/reports/github.hpp"
#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/conformance/run/baseline.hpp"
#include "plugboard/conformance/watcher.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::conformance {
namespace {

namespace fs = std::filesystem;

void refuse_credentials(const CheckOptions& options, const Suite& suite) {
  if (!options.credentials.empty()) {
    throw CannotRun(fmt::format(
        "--credential does not apply to {}, which cannot carry credentials; the plugin inherits this environment",
        suite.name));
  }
  for (const SafeCall& call : options.calls.value_or(std::vector<SafeCall>())) {
    if (call.credentials.empty()) continue;
    throw CannotRun(
        fmt::format("--calls gives credentials to {}, but {} cannot carry them", wire::quote(call.method), suite.name));
  }
}

void require_one_target(const Arguments& arguments) {
  if (arguments.mcp_config_file.empty() && arguments.folder.empty() == arguments.command.empty())
    throw CannotRun("give either a plugin's folder, or its command after --; --help says more");
}

Target named_target(const Arguments& arguments) {
  if (!arguments.mcp_config_file.empty()) return listed_server(arguments);
  return arguments.command.empty() ? Target::from_folder(arguments.folder, arguments.dialect)
                                   : Target::from_command(arguments.command, arguments.dialect);
}

// Also completes the options.
Target read_target(Arguments& arguments) {
  require_one_target(arguments);
  if (!arguments.calls_file.empty()) arguments.options.calls = read_calls(arguments.calls_file);
  if (!arguments.reverse_file.empty()) arguments.options.reverse = read_reverse_replies(arguments.reverse_file);
  Target target = named_target(arguments);
  const Suite& suite = suite_for(*target.manifest.dialect);
  if (!suite.traits.carries_credentials) refuse_credentials(arguments.options, suite);
  if (!arguments.options.revision.empty() && suite.revisions.known.empty())
    throw CannotRun(fmt::format("--revision does not apply to {}, which has only one", suite.name));
  return target;
}

// A baseline that is written starts from the one that is given, or else from what is in its file.
Baseline read_baseline(const Arguments& arguments, const Suite& suite) {
  if (!arguments.baseline_file.empty()) return {arguments.baseline_file, suite};
  return fs::is_regular_file(arguments.new_baseline_file) ? Baseline(arguments.new_baseline_file, suite) : Baseline();
}

// `on_checked` is called before anything is written.
int run_rules(const Suite& suite, const Target& target, const Arguments& arguments, Console& console,
              const std::function<void()>& on_checked = {}) {
  Baseline baseline = read_baseline(arguments, suite);
  refuse_shared_output_files(arguments);
  Report report = check(suite, target, arguments.options, progress_on(console, arguments));
  console.end_progress();
  if (on_checked) on_checked();

  report.command = repeatable_command(arguments);
  report.fail_on = arguments.fail_on;
  if (!arguments.new_baseline_file.empty()) baseline.update_from(report);
  baseline.apply_to(report);
  publish(report, baseline.text(), arguments, console);
  return report.is_acceptable() ? 0 : kNotConformant;
}

// For a command, the folder of the last file that it names, or else the current one.
fs::path folder_to_watch(const Arguments& arguments) {
  if (!arguments.mcp_config_file.empty()) return listed_server(arguments).manifest.cwd;
  if (!arguments.folder.empty()) return arguments.folder;
  std::error_code unreadable;
  const auto file = std::find_if(arguments.command.rbegin(), arguments.command.rend(),
                                 [&](const std::string& word) { return fs::is_regular_file(word, unreadable); });
  const fs::path folder = file == arguments.command.rend() ? "" : fs::path(*file).parent_path();
  return folder.empty() ? "." : folder;
}

Watcher::Files files_to_watch(const Arguments& arguments) {
  // This program's own output may be redirected into the folder.
  Watcher::Files files{.folder = folder_to_watch(arguments),
                       .outputs = {process::file_behind(process::StandardStream::output),
                                   process::file_behind(process::StandardStream::error)}};
  std::ranges::copy(output_files(arguments), std::back_inserter(files.outputs));
  std::vector<std::string> named = arguments.command;
  named.insert(named.end(),
               {arguments.calls_file, arguments.reverse_file, arguments.baseline_file, arguments.mcp_config_file});
  std::error_code unreadable;
  std::ranges::copy_if(named, std::back_inserter(files.inputs),
                       [&](const std::string& word) { return fs::is_regular_file(word, unreadable); });
  return files;
}

// `side` is "host" or "client", which is also the name of its usual suite. That of another has its dialect in front.
const Suite& suite_of_other_side(const std::string& side, const Arguments& arguments) {
  const auto names_server = [](const std::string& word) {
    return word.find("{server}") != std::string::npos || word.find("{config}") != std::string::npos;
  };
  const bool is_of_mcp = side == "client" && std::ranges::any_of(arguments.command, names_server);
  if (arguments.dialect.empty()) return suite_named(is_of_mcp ? "mcp-client" : side);
  std::vector<std::string_view> dialects;
  for (const Suite& suite : all_suites()) {
    if (!suite.name.ends_with(side)) continue;
    if (suite.dialect.name == arguments.dialect) return suite;
    dialects.push_back(suite.dialect.name);
  }
  throw CannotRun(fmt::format("--dialect says {}, but a {} can be checked only as {}", wire::quote(arguments.dialect),
                              side, fmt::join(dialects, " or ")));
}

// All of them for an empty name.
std::vector<const Suite*> suites_of(const std::string& name) {
  if (!name.empty()) return {&suite_named(name)};
  std::vector<const Suite*> suites;
  for (const Suite& suite : all_suites()) suites.push_back(&suite);
  return suites;
}

}  // namespace

ProgressHandler progress_on(Console& console, const Arguments& arguments, const std::string& subject) {
  if (arguments.prints_progress)
    return [&console](const Progress& progress) { console.print_aside(json_progress(progress)); };
  return [&console, subject](const Progress& progress) {
    console.show_progress(
        fmt::format("{}[{}/{}] {}", subject, progress.done, progress.total, fmt::join(progress.running, ", ")));
  };
}

int check_plugin(Arguments arguments, Console& console) {
  if (!arguments.mcp_config_file.empty() && arguments.folder.empty()) return check_listed_servers(arguments, console);
  const Target target = read_target(arguments);
  return run_rules(suite_for(*target.manifest.dialect), target, arguments, console);
}

int watch_plugin(const Arguments& arguments, Console& console) {
  require_one_target(arguments);
  const Watcher::Files files = files_to_watch(arguments);
  Watcher watcher(files);
  for (;;) {
    watcher.before_check();
    try {
      Arguments completed = arguments;
      const Target target = read_target(completed);
      run_rules(suite_for(*target.manifest.dialect), target, completed, console, [&] { watcher.after_check(); });
    } catch (const std::runtime_error& reason) {
      watcher.after_check();
      could_not_run(reason, console);
    }
    console.tell(fmt::format("watching {}; Ctrl-C ends it", files.folder.string()));
    const fs::path changed = watcher.wait_for_change();
    console.print_aside("\n");
    console.tell(wire::printable(changed.lexically_normal().string()) + " has changed; checking again");
  }
}

int check_other_side(const std::string& suite, const Arguments& arguments, Console& console) {
  if (arguments.command.empty()) throw CannotRun(fmt::format("put the {}'s command after --", suite));
  const Suite& rules = suite_of_other_side(suite, arguments);
  return run_rules(rules, Target::from_command(arguments.command, std::string(rules.dialect.name)), arguments, console);
}

int run_fuzz(Arguments arguments, Console& console) {
  const Target target = read_target(arguments);
  arguments.fuzz.on_progress = [&](int conversations, bool is_shrinking) {
    console.show_progress(fmt::format("{}conversation {}", is_shrinking ? "shrinking " : "", conversations));
  };
  const FuzzReport report = fuzz(target, arguments.options, arguments.fuzz);
  console.end_progress();
  for (const std::string& method : report.unused_replies)
    console.tell(fmt::format("the answer to {} in --reverse was never used", wire::quote(method)));

  if (arguments.transcript_file.empty()) arguments.transcript_file = fmt::format("fuzz-seed-{}.jsonl", report.seed);
  std::vector<std::string> repeat{arguments.words.front(), "replay", arguments.transcript_file,
                                  arguments.command.empty() ? arguments.folder : "--"};
  repeat.insert(repeat.end(), arguments.command.begin(), arguments.command.end());
  if (!arguments.mcp_config_file.empty()) {
    repeat.back() = target.manifest.id;
    repeat.insert(repeat.end(), {"--mcp-config", arguments.mcp_config_file});
  }
  write_each({[&] { console.print(terminal_fuzz_report(report, without_secrets(repeat))); },
              [&] {
                if (report.failure) write_output(arguments.transcript_file, report.failure->transcript.text());
              }});
  return report.failure ? kNotConformant : 0;
}

int run_replay(Arguments arguments, Console& console) {
  const auto recorded = transcript::Transcript::load(arguments.transcript_file);
  if (arguments.dialect.empty()) arguments.dialect = recorded.dialect->name;
  if (arguments.dialect != recorded.dialect->name) {
    throw CannotRun(fmt::format("--dialect says {}, but the transcript is of {}", wire::quote(arguments.dialect),
                                recorded.dialect->name));
  }
  const bool is_offline = arguments.folder.empty() && arguments.command.empty() && arguments.mcp_config_file.empty();
  const std::optional<Target> target = is_offline ? std::nullopt : std::optional(read_target(arguments));
  const auto failure = target ? replay(recorded, *target, arguments.options) : validate(recorded, arguments.options);
  if (recorded.cut_short) console.print("The transcript's last line is cut short, and was left out.\n");
  if (const std::size_t mistakes = count_host_mistakes(recorded); mistakes > 0)
    console.print(fmt::format(
        "Left out, with what the plugin made of them: {} of the host's entries, which no real host would send.\n",
        mistakes));
  console.print(failure ? terminal_failure(*failure)
                        : fmt::format("No fault in {} entries.\n", recorded.entries.size()));
  return failure ? kNotConformant : 0;
}

int list_rules(const Arguments& arguments, Console& console) {
  const auto as_text = arguments.lists_as_markdown ? markdown_rule_list : terminal_rule_list;
  const auto render = arguments.lists_as_json ? json_rule_list : as_text;
  console.print(render(suites_of(arguments.dialect)));
  return 0;
}

int explain(const Arguments& arguments, Console& console) {
  const std::string& id = arguments.rule_id;
  std::string text;
  std::vector<std::string_view> known;
  for (const Suite* each : suites_of(arguments.dialect)) {
    if (const Rule* rule = each->find(id)) text += (text.empty() ? "" : "\n") + terminal_explanation(*each, *rule);
    for (const Rule& rule : each->rules) known.push_back(rule.id);
  }
  if (text.empty()) throw CannotRun(fmt::format("there is no rule {}{}", wire::quote(id), wire::suggest(id, known)));
  console.print(text);
  return 0;
}

int could_not_run(const std::runtime_error& reason, Console& console) {
  console.end_progress();
  console.tell(reason.what());
  if (is_under_github_actions())
    process::print_aside(github_error("plugboard-check could not run", wire::printable_lines(reason.what())));
  return kCouldNotRun;
}

}  // namespace plugboard::conformance
