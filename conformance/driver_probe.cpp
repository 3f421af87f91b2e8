#include "plugboard/conformance/driver_probe.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/log_lines.hpp"
#include "plugboard/process/process_table.hpp"
#include "plugboard/process/program_name.hpp"

namespace plugboard::conformance {
namespace {

std::string mock_program() { return process::own_program("plugboard-mock").string(); }

}  // namespace

void DriverProbe::launch(std::vector<std::string> command, const std::map<std::string, std::string>& placeholders,
                         const process::Environment& variables) {
  for (std::string& word : command) {
    for (const auto& [placeholder, value] : placeholders) boost::replace_all(word, placeholder, value);
  }
  process::Environment environment = variables;
  environment.merge(process::inherited_environment());
  const auto keep = [this](std::string_view bytes) { log_.append(bytes); };
  auto outcome = process::Subprocess::start(*loop_, {std::move(command), {}, std::move(environment)},
                                            run_context().guardian, {.on_output = keep, .on_errors = keep});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) throw CannotRun(redactor().text(error->message));
  process_ = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
  process_->input().close();
}

bool DriverProbe::poll_until(const std::function<bool()>& done, Duration limit) {
  const auto deadline = Clock::now() + limit;
  while (!done()) {
    if (Clock::now() >= deadline) return false;
    process::run_until(*loop_, [] { return false; }, std::chrono::milliseconds(3));
  }
  return true;
}

std::vector<std::string> DriverProbe::mock_command(const std::string& dialect, const std::string& name,
                                                   const std::string& script, const std::vector<std::string>& faults) {
  scripts_[name] = write_file(name + ".jsonc", script);
  std::vector<std::string> command{mock_program(), dialect, scripts_[name]};
  for (const std::string& fault : faults) command.push_back("--fault=" + fault);
  return command;
}

std::vector<std::string> DriverProbe::recorded(const std::string& dialect, const std::string& name,
                                               std::vector<std::string> command) {
  const std::string file = (scratch() / (name + ".jsonl")).string();
  command.insert(command.begin(), {mock_program(), "record", "--dialect", dialect, "-o", file, "--"});
  return command;
}

std::optional<transcript::Transcript> DriverProbe::recording(const std::string& name) {
  const std::filesystem::path file = scratch() / (name + ".jsonl");
  if (!std::filesystem::exists(file) || std::filesystem::is_empty(file)) return std::nullopt;
  return transcript::Transcript::load(file);
}

bool DriverProbe::is_mock_running(const std::string& name) const {
  return !process::running_with_argument(scripts_.at(name)).empty();
}

Interrupted DriverProbe::gave_up(const std::string& what, Duration waited) const {
  const std::string how = exit() ? exit()->describe() : fmt::format("went {:g} s", to_seconds(waited));
  const LogLines lines = relevant_lines(log_);
  Verdict verdict = fail(fmt::format("it {} without {}{}", how, what, quote_headline(lines)));
  verdict.log = lines;
  return {verdict};
}

}  // namespace plugboard::conformance
