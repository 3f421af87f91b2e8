#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plugboard/conformance/rule.hpp"
#include "plugboard/conformance/suite.hpp"
#include "plugboard/conformance/target.hpp"
#include "plugboard/transcript/transcript.hpp"

namespace plugboard::conformance {

struct RuleResult {
  const Rule* rule;
  Verdict verdict;
  Duration time = {};
  std::optional<transcript::Transcript> transcript = {};  // Of the conversation in which it failed.
};

struct Report {
  const Suite* suite;
  std::string plugin;
  std::vector<RuleResult> results = {};    // Of the selected rules, in the suite's order.
  std::vector<std::string> untested = {};  // What the options left out, and which would bring it in.
  Duration time = {};

  // No MUST rule failed or was blocked.
  [[nodiscard]] bool conformant() const;
};

// Called from one thread at a time.
using ProgressHandler = std::function<void(const Rule& finished, std::size_t done, std::size_t total)>;

// Runs the rules of the target's dialect. Throws CannotRun.
Report check(const Target& target, const CheckOptions& options, const ProgressHandler& on_progress = {});

}  // namespace plugboard::conformance
