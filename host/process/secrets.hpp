#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::process {

class Fingerprints;

// Texts that must not be shown. None is ever forgotten: the latest are kept as they are, and all as fingerprints.
class Secrets {
 public:
  static constexpr std::string_view kRedacted = "[redacted]";

  // Returns the oldest secret, if that has now left `all`.
  std::optional<std::string> conceal(const std::string& secret);
  // One that never leaves `all`.
  void conceal_for_good(const std::string& secret);
  // Hides them, in whatever disguise, and also any value that has a secret's name in front of it.
  [[nodiscard]] std::string redacted(std::string text) const;
  // The same for a piece of a longer text, either end of which may be inside a secret.
  [[nodiscard]] std::string redacted_excerpt(std::string_view text) const;
  // Whether a secret seems to go on after this text, or on the next line.
  [[nodiscard]] bool is_cut_by_end_of(std::string_view text) const;
  // Those whose text is kept, up to 4,096 bytes of each.
  [[nodiscard]] const std::vector<std::string>& all() const { return secrets_; }

 private:
  // Gives the text to keep, unless there is no need.
  std::optional<std::string> take_fingerprint(const std::string& secret);

  std::vector<std::string> secrets_;  // The lasting ones, then the others, oldest first.
  std::ptrdiff_t lasting_ = 0;
  std::shared_ptr<Fingerprints> fingerprints_;  // Null until there is one. Copies share it until either changes.
};

}  // namespace plugboard::process
