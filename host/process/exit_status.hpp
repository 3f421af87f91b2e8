#pragma once

#include <optional>
#include <string>

namespace plugboard::process {

struct ExitStatus {
  std::optional<int> code;
  std::optional<int> signal;

  // "exited with status 3", or "was killed by signal 9 (SIGKILL)".
  [[nodiscard]] std::string describe() const;
};

}  // namespace plugboard::process
