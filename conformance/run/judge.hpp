#pragma once

#include <map>

#include "plugboard/conformance/run/attempt.hpp"
#include "plugboard/conformance/run/report.hpp"
#include "plugboard/conformance/run/selection.hpp"

namespace plugboard::conformance {

// Weighs the conversations so far against each other, so that each fault is reported, and only once.
class Judge {
 public:
  Judge(const RunContext& run_context, const Selection& selection) : run_context_(run_context), selection_(selection) {}

  void take(const Rule& rule, Attempt made);
  // Null if it has had no conversation.
  [[nodiscard]] const Attempt* attempt_of(const Rule& rule) const;
  // Whether each rule that is asked for has a finding, so that no further conversation can change the report.
  [[nodiscard]] bool has_all_failed() const;
  // Why the rule is not run, or its silence means nothing.
  [[nodiscard]] std::optional<Verdict> obstacle_to(const Rule& rule) const;
  // Of the selected rules, in the suite's order.
  [[nodiscard]] std::vector<RuleResult> results() const;
  [[nodiscard]] std::vector<RuleResult> unreported_blockers_of(const std::vector<RuleResult>& results) const;

 private:
  struct FirstObservation {
    Observation observation;
    const Rule* during;
  };

  [[nodiscard]] bool is_reported(const Rule& rule) const;
  [[nodiscard]] RuleResult result_of(const Rule& rule) const;
  [[nodiscard]] Verdict verdict_on(const Rule& rule) const;
  [[nodiscard]] Verdict blocked(const Rule& rule, const Rule& earlier) const;
  [[nodiscard]] const Rule* idle_exit_behind(const Rule& rule, const Verdict& failure) const;
  [[nodiscard]] const Rule* same_cause_as(const Rule& rule, const Verdict& failure) const;
  [[nodiscard]] const Rule* first_breakdown() const;

  const RunContext& run_context_;
  const Selection& selection_;
  std::map<const Rule*, Attempt> attempts_;
  std::map<std::string_view, FirstObservation> findings_;  // The first of each kind, from normal use.
};

}  // namespace plugboard::conformance
