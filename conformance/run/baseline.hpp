#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/conformance/run/report.hpp"

namespace plugboard::conformance {

// The failures that a project knows of, and lives with for now.
class Baseline {
 public:
  Baseline() = default;
  // A rule's id a line; # starts a comment. Throws ConfigError.
  Baseline(const std::filesystem::path& file, const Suite& suite);

  // Marks the results that are known, and those whose entry is stale.
  void apply_to(Report& report) const;
  // Lists what fails in the report, and no longer what passes. Comments stay, and so do the rules that it did not try.
  void update_from(const Report& report);
  [[nodiscard]] std::string text() const;

 private:
  struct Line {
    std::string text;
    std::string rule = {};  // Its id. Empty for a comment.
  };
  [[nodiscard]] bool lists(const Rule* rule) const;

  std::vector<Line> lines_;
};

}  // namespace plugboard::conformance
