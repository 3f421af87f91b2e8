#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/exit_status.hpp"
#include "plugboard/process/launcher.hpp"

namespace plugboard::process {

struct Captured {
  enum class End { exited, timed_out, printed_too_much };

  End end = End::exited;
  ExitStatus status = {};  // Only if it exited.
  std::string output = {};
  std::string errors = {};
};

struct CaptureOptions {
  std::string input = {};
  std::optional<Duration> timeout = {};
  std::function<bool(const Captured& so_far)> is_too_much = {};
  std::stop_token stop = {};  // A request for that sends SIGTERM.
};

// Runs a program in this process's group, and blocks until it has ended. At a limit it gets SIGTERM, and SIGKILL a
// second later.
std::variant<Captured, LaunchError> run_and_capture(const Command& command, const CaptureOptions& options);

}  // namespace plugboard::process
