#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace plugboard::schema {

// A schema's regular expression, matched in linear time.
class Pattern {
 public:
  explicit Pattern(std::string source) : source_(std::move(source)) {}

  // Nothing if that cannot be told: for a lookaround, a back reference, or a huge pattern on a huge text.
  [[nodiscard]] std::optional<bool> is_found_in(std::string_view text) const;

 private:
  std::string source_;
  mutable std::shared_ptr<const re2::RE2> compiled_;  // At the first use, so that a check's time limit covers it.
};

}  // namespace plugboard::schema
