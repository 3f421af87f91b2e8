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
  // Its own conversation or, for a watching rule that failed, the one that showed it.
  std::optional<transcript::Transcript> transcript = {};
  bool is_known = false;  // The baseline lists it, or the rule that blocks it.
  bool is_stale = false;  // The baseline lists it, but it passed.

  // It is a MUST rule that failed or was blocked, or a MUST rule's failure blocked it.
  [[nodiscard]] bool prevents_conformance() const;
};

struct Report {
  const Suite* suite;
  std::string plugin;
  std::vector<RuleResult> results = {};    // Of the selected rules, in the suite's order.
  std::vector<std::string> untested = {};  // What the options left out, and which would bring it in.
  Duration time = {};
  std::vector<std::string> command = {};  // The checker's own, less what selects rules or writes files.

  [[nodiscard]] bool conformant() const;
  // Conformant but for what the baseline lists, and with no stale entry there.
  [[nodiscard]] bool is_acceptable() const;
};

// Called from one thread at a time.
using ProgressHandler = std::function<void(const Rule& finished, std::size_t done, std::size_t total)>;

// Throws CannotRun.
Report check(const Suite& suite, const Target& target, const CheckOptions& options,
             const ProgressHandler& on_progress = {});

}  // namespace plugboard::conformance
