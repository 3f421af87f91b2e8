#pragma once

#include <cstddef>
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
  // One that never has to make room.
  void conceal_for_good(const std::string& secret);
  [[nodiscard]] std::string redacted(std::string text) const;
  [[nodiscard]] const std::vector<std::string>& all() const { return secrets_; }

 private:
  [[nodiscard]] bool is_to_be_added(const std::string& secret) const;

  std::vector<std::string> secrets_;  // The lasting ones, then the others, oldest first.
  std::ptrdiff_t lasting_ = 0;
};

}  // namespace plugboard::process
