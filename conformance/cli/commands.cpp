#include "plugboard/conformance/cli/commands.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "plugboard/conformance/generated/replay.hpp"
#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/conformance/run/baseline.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::conformance {
namespace {

using process::StandardStream;

std::vector<std::string> without_secrets(std::vector<std::string> words) {
  rpc::Redactor redactor;
  redactor.learn_from(process::own_environment());
  redactor.learn_from_command(words);
  for (std::string& word : words) word = redactor.text(std::move(word));
  return words;
}

// The command line without what selects rules or writes files.
std::vector<std::string> repeatable(const std::vector<std::string>& words) {
  constexpr std::string_view kLeftOut[] = {"--only", "--shard", "--baseline", "--json", "--junit", "--html"};
  std::vector<std::string> kept;
  bool is_command = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    is_command |= words[i] == "--";
    const std::string name = words[i].substr(0, words[i].find('='));
    if (is_command || std::ranges::count(kLeftOut, name) == 0) {
      kept.push_back(words[i]);
    } else if (name == words[i]) {
      ++i;
    }
  }
  return without_secrets(std::move(kept));
}

void write_report(const std::string& file, const std::string& text) {
  if (file == "-") return process::print(text);
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) {
    throw CannotRun(fmt::format("cannot write {}: {}", file, std::generic_category().message(errno)));
  }
}

// One that fails must not cost the others.
void write_each(const std::vector<std::function<void()>>& writes) {
  std::string problems;
  for (const auto& write : writes) {
    try {
      write();
    } catch (const std::runtime_error& problem) {
      problems.append(problems.empty() ? "" : "; ").append(problem.what());
    }
  }
  if (!problems.empty()) throw CannotRun(problems);
}

// Also completes the options.
Target read_target(Arguments& arguments) {
  if (arguments.folder.empty() == arguments.command.empty())
    throw CannotRun("give either a plugin's folder, or its command after --; --help says more");
  if (!arguments.calls_file.empty()) arguments.options.calls = read_calls(arguments.calls_file);
  if (!arguments.reverse_file.empty()) arguments.options.reverse = read_reverse_replies(arguments.reverse_file);
  arguments.options.on_waiting = [](const std::string& notice) {
    process::print_aside(fmt::format("{}plugboard-check: {}\n", process::is_terminal(StandardStream::error) ? "\r" : "",
                                     wire::printable(notice)));
  };
  Target target = arguments.command.empty() ? Target::from_folder(arguments.folder, arguments.dialect)
                                            : Target::from_command(arguments.command, arguments.dialect);
  for (const SafeCall& call : arguments.options.calls.value_or(std::vector<SafeCall>())) {
    if (!call.credentials.empty() && target.manifest.dialect->name != "executa") {
      throw CannotRun(fmt::format("--calls gives credentials to {}, but {} cannot carry them", wire::quote(call.method),
                                  target.manifest.dialect->name));
    }
  }
  return target;
}

int run_rules(const Suite& suite, const Target& target, Arguments& arguments) {
  const Baseline baseline = arguments.baseline_file.empty() ? Baseline() : Baseline(arguments.baseline_file, suite);
  const std::pair<std::string, std::string (*)(const Report&)> outputs[] = {
      {arguments.json_file, json_report}, {arguments.junit_file, junit_report}, {arguments.html_file, html_report}};
  const auto on_stdout = std::ranges::count_if(outputs, [](const auto& output) { return output.first == "-"; });
  std::set<std::filesystem::path> taken;
  for (const auto& [file, render] : outputs) {
    if (!file.empty() && !taken.insert(std::filesystem::absolute(file).lexically_normal()).second)
      throw CannotRun("two reports cannot both go to " + file);
  }

  const bool shows_progress = process::is_terminal(StandardStream::error);
  Report report = check(suite, target, arguments.options, [&](const Rule& rule, std::size_t done, std::size_t total) {
    if (shows_progress) process::print_aside(fmt::format("\r{:70}", fmt::format("[{}/{}] {}", done, total, rule.id)));
  });
  if (shows_progress) process::print_aside(fmt::format("\r{:70}\r", ""));
  report.command = repeatable(arguments.words);
  baseline.apply_to(report);

  arguments.style.colour = process::wants_colour(on_stdout > 0 ? StandardStream::error : StandardStream::output);
  const auto show = on_stdout > 0 ? process::print_aside : process::print;
  std::vector<std::function<void()>> writes{[&] { show(terminal_report(report, arguments.style)); }};
  for (const auto& output : outputs) {
    if (!output.first.empty()) writes.emplace_back([&] { write_report(output.first, output.second(report)); });
  }
  write_each(writes);
  return report.is_acceptable() ? 0 : kNotConformant;
}

}  // namespace

int check_plugin(Arguments arguments) {
  const Target target = read_target(arguments);
  return run_rules(suite_for(*target.manifest.dialect), target, arguments);
}

int check_other_side(const std::string& suite, Arguments arguments) {
  if (arguments.command.empty()) throw CannotRun(fmt::format("put the {}'s command after --", suite));
  const Suite& rules = suite_named(suite);
  return run_rules(rules, Target::from_command(arguments.command, std::string(rules.dialect.name)), arguments);
}

int run_fuzz(Arguments arguments) {
  const Target target = read_target(arguments);
  const FuzzReport report = fuzz(target, arguments.options, arguments.fuzz);
  if (arguments.transcript_file.empty()) arguments.transcript_file = fmt::format("fuzz-seed-{}.jsonl", report.seed);
  std::vector<std::string> repeat{arguments.words.front(), "replay", arguments.transcript_file,
                                  arguments.command.empty() ? arguments.folder : "--"};
  repeat.insert(repeat.end(), arguments.command.begin(), arguments.command.end());
  write_each({[&] { process::print(terminal_fuzz_report(report, without_secrets(repeat))); },
              [&] {
                if (report.failure) write_report(arguments.transcript_file, report.failure->transcript.text());
              }});
  return report.failure ? kNotConformant : 0;
}

int run_replay(Arguments arguments) {
  const auto recorded = transcript::Transcript::load(arguments.transcript_file);
  if (arguments.dialect.empty()) arguments.dialect = recorded.dialect->name;
  const bool is_offline = arguments.folder.empty() && arguments.command.empty();
  const std::optional<Target> target = is_offline ? std::nullopt : std::optional(read_target(arguments));
  const auto failure = target ? replay(recorded, *target, arguments.options) : validate(recorded);
  if (recorded.cut_short) process::print("The transcript's last line is cut short, and was left out.\n");
  if (const std::size_t mistakes = count_host_mistakes(recorded); mistakes > 0)
    process::print(fmt::format(
        "Left out, with what the plugin made of them: {} of the host's entries, which no real host would send.\n",
        mistakes));
  process::print(failure ? terminal_failure(*failure)
                         : fmt::format("No fault in {} entries.\n", recorded.entries.size()));
  return failure ? kNotConformant : 0;
}

std::vector<const Suite*> suites_of(const std::string& name) {
  if (!name.empty()) return {&suite_named(name)};
  std::vector<const Suite*> suites;
  for (const Suite& suite : all_suites()) suites.push_back(&suite);
  return suites;
}

std::string explain(const std::string& id, const std::string& suite) {
  std::string text;
  std::vector<std::string_view> known;
  for (const Suite* each : suites_of(suite)) {
    if (const Rule* rule = each->find(id)) text += (text.empty() ? "" : "\n") + terminal_explanation(*each, *rule);
    for (const Rule& rule : each->rules) known.push_back(rule.id);
  }
  if (text.empty()) throw CannotRun(fmt::format("there is no rule {}{}", wire::quote(id), wire::suggest(id, known)));
  return text;
}

}  // namespace plugboard::conformance
