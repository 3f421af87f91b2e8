#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::process {

// The latest texts that must not be shown.
class Secrets {
 public:
  static constexpr std::string_view kRedacted = "[redacted]";

  // Returns the oldest secret, if that had to make room.
  std::optional<std::string> conceal(const std::string& secret);
  [[nodiscard]] std::string redacted(std::string text) const;
  [[nodiscard]] const std::vector<std::string>& all() const { return secrets_; }

 private:
  std::vector<std::string> secrets_;  // Oldest first.
};

}  // namespace plugboard::process
