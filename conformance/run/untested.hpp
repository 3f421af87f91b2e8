#pragma once

#include <set>

#include "plugboard/conformance/run/report.hpp"
#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance {

// What a run with these results did not try, and what would bring it in.
std::vector<std::string> untested_parts(const std::vector<RuleResult>& results, const RunContext& run_context);
// The methods in the options' `reverse` that have not come up.
std::set<std::string> unused_reverse_replies(const RunContext& run_context);

}  // namespace plugboard::conformance
