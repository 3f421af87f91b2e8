#pragma once

#include <filesystem>
#include <set>

#include "plugboard/conformance/run/runner.hpp"

namespace plugboard::conformance {

// The failures that a project knows of, and lives with for now.
class Baseline {
 public:
  Baseline() = default;
  // A rule's id a line; # starts a comment. Throws ConfigError.
  Baseline(const std::filesystem::path& file, const Suite& suite);

  // Marks the results that are known, and those whose entry is stale.
  void apply_to(Report& report) const;

 private:
  std::set<const Rule*> listed_;
};

}  // namespace plugboard::conformance
