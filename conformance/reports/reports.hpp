#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/generated/fuzz.hpp"
#include "plugboard/conformance/runner.hpp"

namespace plugboard::conformance {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;                   // Lists every rule, not only those that need attention.
  std::vector<std::string> command = {};  // The checker's own, less any --only, for "repeat" lines.
};

std::string terminal_report(const Report& report, const TerminalStyle& style);
// What went wrong in a generated or replayed conversation, and the conversation.
std::string terminal_failure(const FailedTrial& failure);
// `repeat` is the command that replays its failure.
std::string terminal_fuzz_report(const FuzzReport& report, const std::vector<std::string>& repeat);
std::string terminal_rule_list(const std::vector<const Suite*>& suites);
std::string terminal_explanation(const Suite& suite, const Rule& rule);

std::string json_report(const Report& report);
std::string json_rule_list(const std::vector<const Suite*>& suites);

// Where the manual states the rule, such as "docs/ora-ipc.md#frames".
std::string clause_of(const Suite& suite, const Rule& rule);

}  // namespace plugboard::conformance
