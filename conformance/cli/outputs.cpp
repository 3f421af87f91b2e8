#include "plugboard/conformance/cli/outputs.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/reports/github.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::conformance {
namespace {

void write_to_file(const std::string& file, const std::string& text, std::ios::openmode mode) {
  if (!(std::ofstream(file, mode | std::ios::binary) << text << std::flush))
    throw CannotRun(fmt::format("cannot write {}: {}", file, std::generic_category().message(errno)));
}

using Writes = std::vector<std::function<void()>>;

bool is_stdout_taken(const Arguments& arguments) { return std::ranges::count(output_files(arguments), "-") > 0; }

TerminalStyle style_for(const Arguments& arguments) {
  TerminalStyle style = arguments.style;
  style.colour = process::wants_colour(is_stdout_taken(arguments) ? process::StandardStream::error
                                                                  : process::StandardStream::output);
  return style;
}

void show(const std::string& text, const Arguments& arguments, Console& console) {
  if (is_stdout_taken(arguments)) return console.print_aside(text);
  console.print(text);
}

Writes github_writes(const Report& report, const Arguments& arguments) {
  if (!is_under_github_actions()) return {};
  const auto command_runner = is_stdout_taken(arguments) ? process::print_aside : process::print;
  Writes writes{[&report, command_runner] { command_runner(github_annotations(report)); }};
  if (const auto summary = process::variable("GITHUB_STEP_SUMMARY"))
    writes.emplace_back([&report, file = *summary] { write_to_file(file, github_summary(report), std::ios::app); });
  return writes;
}

void add_file(Writes& writes, const std::string& file, const std::function<std::string()>& render) {
  if (!file.empty()) writes.emplace_back([&file, render] { write_output(file, render()); });
}

}  // namespace

std::vector<std::string> output_files(const Arguments& arguments) {
  std::vector<std::string> files{arguments.json_file, arguments.junit_file, arguments.html_file,
                                 arguments.new_baseline_file};
  std::erase(files, "");
  return files;
}

void refuse_shared_output_files(const Arguments& arguments) {
  std::set<std::filesystem::path> taken;
  for (const std::string& file : output_files(arguments)) {
    if (!taken.insert(std::filesystem::absolute(file).lexically_normal()).second)
      throw CannotRun("two reports cannot both go to " + file);
  }
}

void publish(const Report& report, const std::string& new_baseline, const Arguments& arguments, Console& console) {
  Writes writes = github_writes(report, arguments);
  add_file(writes, arguments.json_file, [&] { return json_report(report); });
  add_file(writes, arguments.junit_file, [&] { return junit_report(report); });
  add_file(writes, arguments.html_file, [&] { return html_report(report); });
  add_file(writes, arguments.new_baseline_file, [&] { return new_baseline; });
  // Last, so that whoever has read the verdict finds the files.
  writes.emplace_back([&] { show(terminal_report(report, style_for(arguments)), arguments, console); });
  write_each(writes);
}

void publish_one_of_several(const Report& report, const Arguments& arguments, Console& console) {
  Writes writes = github_writes(report, arguments);
  const std::string heading = fmt::format("== {}\n", wire::printable(report.plugin));
  writes.emplace_back(
      [&] { show(heading + terminal_report(report, style_for(arguments)) + "\n", arguments, console); });
  write_each(writes);
}

void publish(const Survey& survey, const Arguments& arguments, Console& console) {
  Writes writes;
  add_file(writes, arguments.json_file, [&] { return json_survey(survey); });
  add_file(writes, arguments.junit_file, [&] { return junit_survey(survey); });
  writes.emplace_back([&] { show(terminal_survey(survey), arguments, console); });
  write_each(writes);
}

void write_output(const std::string& file, const std::string& text) {
  if (file == "-") return process::print(text);
  write_to_file(file, text, std::ios::trunc);
}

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

std::vector<std::string> repeatable_command(const Arguments& arguments) {
  constexpr std::string_view kLeftOutWithValue[] = {"--only", "--shard", "--baseline", "--write-baseline",
                                                    "--json", "--junit", "--html",     "--credential"};
  const std::vector<std::string>& words = arguments.words;
  const auto dashes = std::ranges::find(words, "--");
  std::vector<std::string> kept;
  for (auto word = words.begin(); word < dashes; ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (std::ranges::count(kLeftOutWithValue, name) > 0) {
      if (name == *word) ++word;
    } else if (name != "--watch" && name != "--progress") {
      kept.push_back(*word);
    }
  }
  const std::ptrdiff_t end_of_options = std::ssize(kept);
  kept.insert(kept.end(), dashes, words.end());
  kept = without_secrets(std::move(kept));
  // By name alone, which takes the value from the environment.
  for (const auto& [name, value] : arguments.options.credentials)
    kept.insert(kept.begin() + end_of_options, {"--credential", name});
  return kept;
}

std::vector<std::string> without_secrets(std::vector<std::string> words) {
  rpc::Redactor redactor;
  redactor.learn_from(process::own_environment());
  redactor.learn_from_command(words);
  for (std::string& word : words) word = redactor.text(std::move(word));
  return words;
}

}  // namespace plugboard::conformance
