#pragma once

#include "plugboard/orca/envelope.hpp"

namespace plugboard::orca {

// What all the calls of one process share. They run one at a time.
struct CliSettings {
  // Throws std::invalid_argument for a bad ORCA_PLUGIN_TIMEOUT_SECS.
  static CliSettings from_environment();

  Duration time_per_call;
  bool orca_is_older = false;  // It has refused --full.
};

// Orca's command line, for the length of one tool call, whose commands share a deadline.
// It gets the whole record from either generation: a current Orca needs --full for that, and an older one refuses it.
class Cli {
 public:
  explicit Cli(CliSettings& settings) : settings_(&settings), deadline_(Clock::now() + settings.time_per_call) {}

  // These give Orca's `result` and `requestId`, or throw Failure.
  [[nodiscard]] Json read(const Command& command) const;
  // A read that uses up what it gives. It is run once, as a change is, and a lost reply is a Failure.
  [[nodiscard]] Json consume(const Command& command) const;
  // Throws sdk::OutcomeUnknown if it may have had its effect, and Orca has not said so.
  [[nodiscard]] Json mutate(const Command& command) const;

  // Known once an orchestration command has been answered.
  [[nodiscard]] bool orca_is_older() const { return settings_->orca_is_older; }
  // Finds that out with a command that changes nothing.
  [[nodiscard]] bool ask_if_orca_is_older() const;
  [[nodiscard]] Duration time_left() const { return deadline_ - Clock::now(); }

 private:
  [[nodiscard]] Envelope exchange_read(const Command& command) const;
  [[nodiscard]] Envelope exchange_mutation(const Command& command) const;
  [[nodiscard]] bool full_flag_was_refused(const Envelope& reply) const;
  [[nodiscard]] Envelope run_read(const Command& command) const;
  [[nodiscard]] Envelope run_mutation(const Command& command) const;

  CliSettings* settings_;
  Clock::time_point deadline_;
};

}  // namespace plugboard::orca
