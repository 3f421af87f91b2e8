#include "plugboard/orca/cli.hpp"

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/core.h>

#include "plugboard/orca/cli_process.hpp"
#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/envelope.hpp"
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

Envelope exchange(const Command& command, Duration time_left) {
  const auto [output, exit_code] = run_orca(arguments_of(command), std::min(command.timeout, time_left));
  return Envelope::parse(output, exit_code);
}

}  // namespace

Duration Cli::time_per_call() {
  double seconds = kDefaultSecondsPerCall;
  const auto given = process::variable("ORCA_PLUGIN_TIMEOUT_SECS");
  if (given && !(boost::conversion::try_lexical_convert(*given, seconds) && seconds > 0 && seconds <= kMaxSeconds))
    throw std::invalid_argument("ORCA_PLUGIN_TIMEOUT_SECS must be seconds above 0, but is " + wire::quote(*given));
  return from_seconds(seconds);
}

Json Cli::read(const Command& command) const {
  if (time_left() <= Duration::zero()) throw Failure("timeout", "the call ran out of time before " + command.verb);
  return judge_read(exchange(command, time_left()));
}

Json Cli::mutate(const Command& command) const {
  // To start it only to cut it short would turn a plain failure into an unknown outcome.
  if (time_left() < allowed_ / 4)
    throw Failure("timeout", fmt::format("too little time was left for {}, so it was not sent", command.verb));
  std::optional<Envelope> reply;
  try {
    reply = exchange(command, time_left());
  } catch (const Failure& failure) {
    if (failure.effect != Effect::unknown) throw;
    throw sdk::OutcomeUnknown(fmt::format("{} {}: {}: {}", command.group, command.verb, failure.code, failure.what()));
  }
  return judge_mutation(*reply, command);
}

}  // namespace plugboard::orca
