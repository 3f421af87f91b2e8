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
  const bool is_stdout_taken = std::ranges::count(output_files(arguments), "-") > 0;
  TerminalStyle style = arguments.style;
  style.colour =
      process::wants_colour(is_stdout_taken ? process::StandardStream::error : process::StandardStream::output);
  const auto show = is_stdout_taken ? &Console::print_aside : &Console::print;
  const auto command_runner = is_stdout_taken ? process::print_aside : process::print;

  std::vector<std::function<void()>> writes;
  if (is_under_github_actions()) {
    writes.emplace_back([&] { command_runner(github_annotations(report)); });
    if (const auto summary = process::variable("GITHUB_STEP_SUMMARY"))
      writes.emplace_back([&, file = *summary] { write_to_file(file, github_summary(report), std::ios::app); });
  }
  const auto add_file = [&](const std::string& file, const std::function<std::string(const Report&)>& render) {
    if (!file.empty()) writes.emplace_back([&, render] { write_output(file, render(report)); });
  };
  add_file(arguments.json_file, json_report);
  add_file(arguments.junit_file, junit_report);
  add_file(arguments.html_file, html_report);
  add_file(arguments.new_baseline_file, [&](const Report&) { return new_baseline; });
  // Last, so that whoever has read the verdict finds the files.
  writes.emplace_back([&] { (console.*show)(terminal_report(report, style)); });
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
    } else if (name != "--watch") {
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
