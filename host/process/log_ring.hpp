#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/process/secrets.hpp"

namespace plugboard::process {

// The last of what a process wrote to stderr, however much that was.
class LogRing {
 public:
  static constexpr std::size_t kKeptBytes = 64 * 1024;

  void append(std::string_view bytes);
  // A line of the host's own, set apart from any unfinished line of the process.
  void note(std::string_view line);
  // Oldest first, without line ends. The bytes are the process's own, and may be anything.
  [[nodiscard]] std::vector<std::string> last_lines(std::size_t count = kKeptBytes) const;
  // What follows the last line end, redacted.
  [[nodiscard]] std::string unfinished_line() const { return redacted(bytes_.substr(bytes_.rfind('\n') + 1)); }

  // From now on this text is replaced wherever it appears, in lines and in what `redacted` is given.
  void conceal(const std::string& secret);
  // The same for one that the process has from its start, whose text is kept however many others come.
  void conceal_for_good(const std::string& secret) { secrets_.conceal_for_good(secret); }
  [[nodiscard]] std::string redacted(std::string text) const { return secrets_.redacted(std::move(text)); }
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }

 private:
  std::string bytes_;
  Secrets secrets_;
};

}  // namespace plugboard::process
