#include "plugboard/conformance/run/report.hpp"

#include <algorithm>

namespace plugboard::conformance {

bool RuleResult::is_fault_at(Level level) const {
  if (verdict.status == Status::blocked) return std::min(rule->level, verdict.blocked_by->level) <= level;
  return verdict.status == Status::fail && rule->level <= level;
}

bool Report::conformant() const { return std::ranges::none_of(results, &RuleResult::prevents_conformance); }

bool Report::shows(const Rule* rule) const { return std::ranges::count(results, rule, &RuleResult::rule) > 0; }

bool Report::is_failed_by(const RuleResult& result) const {
  return result.is_stale || (result.is_fault_at(fail_on.should ? Level::should : Level::must) && !result.is_known);
}

bool Report::is_failed_by_untested() const {
  const std::size_t parts_for_other_rules = results.size() < suite->rules.size() ? 1 : 0;
  return fail_on.untested && untested.size() > parts_for_other_rules;
}

bool Report::is_acceptable() const {
  return !is_failed_by_untested() &&
         std::ranges::none_of(results, [this](const RuleResult& result) { return is_failed_by(result); });
}

}  // namespace plugboard::conformance
