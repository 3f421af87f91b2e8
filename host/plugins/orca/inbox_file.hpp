#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "plugboard/orca/check.hpp"

namespace plugboard::orca {

// Where a Run's Check is kept: docs/orca.md has the format. Every function throws Failure.
class InboxFile {
 public:
  explicit InboxFile(std::string run_id);

  // For with_exclusive_use, which a change needs.
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] std::optional<Check> read() const;
  void write(const Check& check) const;
  void remove() const;
  [[nodiscard]] std::filesystem::path path() const;

 private:
  [[nodiscard]] std::string name() const { return key_ + ".json"; }

  std::string run_id_;
  std::string key_;
};

}  // namespace plugboard::orca
