#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/runner.hpp"

namespace plugboard::conformance {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;                   // Lists every rule, not only those that need attention.
  std::vector<std::string> command = {};  // The checker's own, less any --only, for "repeat" lines.
};

std::string terminal_report(const Report& report, const TerminalStyle& style);
std::string terminal_rule_list(const std::vector<const Suite*>& suites);
std::string terminal_explanation(const Suite& suite, const Rule& rule);

std::string json_report(const Report& report);
std::string json_rule_list(const std::vector<const Suite*>& suites);

// Where the manual states the rule, such as "docs/ora-ipc.md#frames".
std::string clause_of(const Suite& suite, const Rule& rule);

}  // namespace plugboard::conformance
