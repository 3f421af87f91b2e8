#include "plugboard/orca/cli.hpp"

#include <algorithm>

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/core.h>

#include "plugboard/orca/cli_process.hpp"
#include "plugboard/orca/documents.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::orca {
namespace {

// With a second to end the CLI, this is under the `timeout_secs = 30` that a provider usually has.
constexpr double kDefaultSecondsPerCall = 28;

std::vector<std::string> arguments_of(const Command& command) {
  std::vector<std::string> arguments{command.group};
  if (!command.verb.empty()) arguments.push_back(command.verb);
  for (const auto& [name, value] : command.flags) {
    if (value.is_null() || value == false) continue;
    // In a word of its own, a value that starts with "--" would be read as a flag.
    arguments.push_back(value == true ? "--" + name : fmt::format("--{}={}", name, in_words(value)));
  }
  arguments.emplace_back("--json");
  return arguments;
}

Envelope run(const Command& command, Duration time_left) {
  const auto [output, exit_code] =
      run_orca(arguments_of(command), std::min(command.timeout, time_left), command.max_output_characters);
  return Envelope::parse(output, exit_code);
}

// The other groups print the whole record, and refuse --full, in both generations.
bool has_concise_view(const Command& command) { return command.group == "orchestration"; }

Command with_full_flag(Command command) {
  command.flags.emplace_back("full", true);
  return command;
}

bool is_usage_error(const Envelope& reply) { return at(reply.json, "error.code") == "invalid_argument"; }

bool is_concise(const Envelope& reply) { return reply.json.contains("result") && !reply.json.contains("id"); }

}  // namespace

CliSettings CliSettings::from_environment() {
  const auto given = process::variable("ORCA_PLUGIN_TIMEOUT_SECS");
  if (!given) return {from_seconds(kDefaultSecondsPerCall)};
  double seconds = 0;
  const bool is_number = boost::conversion::try_lexical_convert(*given, seconds);
  const bool is_in_range = seconds > 0 && seconds <= kMaxSeconds;
  if (!is_number || !is_in_range)
    throw std::invalid_argument("ORCA_PLUGIN_TIMEOUT_SECS must be seconds above 0, but is " + wire::quote(*given));
  return {from_seconds(seconds)};
}

Json Cli::read(const Command& command) const { return judge_read(exchange_read(command), command); }

Json Cli::consume(const Command& command) const { return judge_read(exchange_mutation(command), command); }

Json Cli::mutate(const Command& command) const {
  std::optional<Envelope> reply;
  try {
    reply = exchange_mutation(command);
  } catch (const Failure& failure) {
    if (failure.effect != Effect::unknown) throw;
    throw sdk::OutcomeUnknown(fmt::format("{} {}: {}: {}", command.group, command.verb, failure.code, failure.what()));
  }
  return judge_mutation(*reply, command);
}

bool Cli::ask_if_orca_is_older() const {
  // The flag is written out because g++ 14 at -O3 gives a false warning for `with_full_flag` on this command.
  const Command probe{"orchestration", "run-list", {{"limit", 1}, {"full", true}}};
  settings_->orca_is_older = is_usage_error(run_read(probe));
  return settings_->orca_is_older;
}

// A read may be repeated, so it simply tries the other form.
Envelope Cli::exchange_read(const Command& command) const {
  if (!has_concise_view(command)) return run_read(command);
  if (settings_->orca_is_older) {
    Envelope plain = run_read(command);
    if (!is_concise(plain)) return plain;
    // Orca updates itself while the plugin runs.
    Envelope full = run_read(with_full_flag(command));
    settings_->orca_is_older = is_usage_error(full);
    return settings_->orca_is_older ? plain : full;
  }
  Envelope full = run_read(with_full_flag(command));
  if (!is_usage_error(full)) return full;
  Envelope plain = run_read(command);
  // If it is refused both ways, the flag was not the cause.
  settings_->orca_is_older = !is_usage_error(plain);
  return plain;
}

// A change is sent again only on proof that the first try was refused for --full, which Orca does before it acts.
Envelope Cli::exchange_mutation(const Command& command) const {
  if (!has_concise_view(command)) return run_mutation(command);
  if (!settings_->orca_is_older) {
    Envelope full = run_mutation(with_full_flag(command));
    if (!full_flag_was_refused(full)) return full;
    settings_->orca_is_older = true;
  }
  Envelope plain = run_mutation(command);
  if (is_concise(plain)) settings_->orca_is_older = false;
  return plain;
}

bool Cli::full_flag_was_refused(const Envelope& reply) const {
  if (!is_usage_error(reply)) return false;
  if (const Json& valid = at(reply.json, "error.data.validFlags"); valid.is_array())
    return std::find(valid.begin(), valid.end(), "full") == valid.end();
  // The refusal may be about anything, so a command that changes nothing decides.
  try {
    return ask_if_orca_is_older();
  } catch (Failure& failure) {
    failure.effect = Effect::not_sent;
    throw;
  }
}

Envelope Cli::run_read(const Command& command) const {
  if (time_left() <= Duration::zero()) throw Failure("timeout", "the call ran out of time before " + command.verb);
  return run(command, time_left());
}

Envelope Cli::run_mutation(const Command& command) const {
  // To start it only to cut it short would turn a plain failure into an unknown outcome.
  if (time_left() < settings_->time_per_call / 4)
    throw Failure("timeout", fmt::format("too little time was left for {}, so it was not sent", command.verb));
  return run(command, time_left());
}

}  // namespace plugboard::orca
