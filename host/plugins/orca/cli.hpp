#pragma once

#include "plugboard/orca/command.hpp"

namespace plugboard::orca {

// Orca's command line, for the length of one tool call, whose commands share a deadline.
class Cli {
 public:
  // The deadline, from ORCA_PLUGIN_TIMEOUT_SECS. Throws std::invalid_argument.
  static Duration time_per_call();

  explicit Cli(Duration allowed) : allowed_(allowed), deadline_(Clock::now() + allowed) {}

  // These give Orca's `result` and `requestId`, or throw Failure.
  [[nodiscard]] Json read(const Command& command) const;
  // Throws sdk::OutcomeUnknown if it may have had its effect, and Orca has not said so.
  [[nodiscard]] Json mutate(const Command& command) const;

  [[nodiscard]] Duration time_left() const { return deadline_ - Clock::now(); }

 private:
  Duration allowed_;
  Clock::time_point deadline_;
};

}  // namespace plugboard::orca
