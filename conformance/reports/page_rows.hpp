#pragma once

#include <string>

#include "plugboard/conformance/run/report.hpp"

namespace plugboard::conformance {

// As much of the rule's conversation as goes into the HTML report, with its fault marked: a JSON array of the rows of
// pages::TrafficRows.
std::string page_rows(const Suite& suite, const RuleResult& result);

}  // namespace plugboard::conformance
