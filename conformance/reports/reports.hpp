#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/generated/fuzz.hpp"
#include "plugboard/conformance/run/runner.hpp"

namespace plugboard::conformance {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;  // Lists every rule, not only those that need attention.
};

std::string terminal_report(const Report& report, const TerminalStyle& style);
// What went wrong in a generated or replayed conversation, and the conversation.
std::string terminal_failure(const FailedTrial& failure);
// `repeat` is the command that replays its failure.
std::string terminal_fuzz_report(const FuzzReport& report, const std::vector<std::string>& repeat);
std::string terminal_rule_list(const std::vector<const Suite*>& suites);
std::string terminal_explanation(const Suite& suite, const Rule& rule);

std::string json_report(const Report& report);
// One line.
std::string json_progress(const Progress& progress);
std::string json_rule_list(const std::vector<const Suite*>& suites);
std::string junit_report(const Report& report);
std::string html_report(const Report& report);
// The manual's page of rules.
std::string markdown_rule_list(const std::vector<const Suite*>& suites);

}  // namespace plugboard::conformance
