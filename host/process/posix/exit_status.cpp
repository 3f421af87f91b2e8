#include "plugboard/process/exit_status.hpp"

#include <fmt/core.h>

#include "plugboard/process/signals.hpp"

namespace plugboard::process {

std::string ExitStatus::describe() const {
  if (code) return fmt::format("exited with status {}", *code);
  if (!signal) return "ended";
  const std::string name = signal_name(*signal);
  return fmt::format("was killed by signal {}{}", *signal, name.starts_with("SIG") ? fmt::format(" ({})", name) : "");
}

}  // namespace plugboard::process
