#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::process {

// The last of what a process wrote to stderr, however much that was.
class LogRing {
 public:
  static constexpr std::size_t kKeptBytes = 64 * 1024;

  static constexpr std::string_view kRedacted = "[redacted]";

  void append(std::string_view bytes);
  // A line of the host's own, set apart from any unfinished line of the process.
  void note(std::string_view line);
  // Oldest first, without line ends. The bytes are the process's own, and may be anything.
  [[nodiscard]] std::vector<std::string> last_lines(std::size_t count = kKeptBytes) const;

  // From now on this text is replaced wherever it appears, in lines and in what `redacted` is given.
  void conceal(const std::string& secret);
  [[nodiscard]] std::string redacted(std::string text) const;

  [[nodiscard]] const std::vector<std::string>& secrets() const { return secrets_; }

 private:
  std::string bytes_;
  std::vector<std::string> secrets_;  // The latest, oldest first.
};

}  // namespace plugboard::process
