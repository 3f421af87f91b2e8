#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/conformance/rule.hpp"
#include "plugboard/conformance/suite.hpp"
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

  // It failed or was blocked, and it or the rule that blocked it has this level or a stricter one.
  [[nodiscard]] bool is_fault_at(Level level) const;
  [[nodiscard]] bool prevents_conformance() const { return is_fault_at(Level::must); }
};

// What fails a run, besides a plugin that is not conformant.
struct FailOn {
  bool should = false;
  bool untested = false;
};

struct Report {
  const Suite* suite;
  std::string plugin;
  std::vector<RuleResult> results = {};    // Of the selected rules, in the suite's order.
  std::vector<std::string> untested = {};  // What the options left out, and which would bring it in.
  Duration time = {};
  std::vector<std::string> command = {};  // The checker's own, less what selects rules or writes files.
  FailOn fail_on = {};
  // The other revisions that the plugin speaks, each with only the faults that are new there. They do not count.
  std::vector<Report> other_revisions = {};
  std::shared_ptr<const Suite> own_suite = {};  // What `suite` points to, if that is a copy for one revision.
  std::vector<RuleResult> blockers = {};        // The failures that block a selected rule, and are not selected.

  [[nodiscard]] bool conformant() const;
  // Whether the rule is among the results.
  [[nodiscard]] bool shows(const Rule* rule) const;
  // A fault that counts and that the baseline does not list, or a stale entry there.
  [[nodiscard]] bool is_failed_by(const RuleResult& result) const;
  // Rules that were not selected do not count, since other runs may have them.
  [[nodiscard]] bool is_failed_by_untested() const;
  // Whether the exit status is 0.
  [[nodiscard]] bool is_acceptable() const;
};

}  // namespace plugboard::conformance
