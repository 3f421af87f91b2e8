#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/run/report.hpp"

// What the reports have in common. A plugin's bytes come out as valid UTF-8 with no control character.
namespace plugboard::conformance {

// Where the manual states the rule, such as "docs/ora-ipc.md#frames".
std::string clause_of(const Suite& suite, const Rule& rule);
// How a result is shown. A failure is `fail`, `warn` or `note` by its rule's level, unless the baseline lists it.
enum class Label { ok, fail, warn, note, known, stale, skipped, blocked };
Label label_of(const RuleResult& result);
// In capitals if it needs attention.
std::string_view to_string(Label label);
std::size_t count_labelled(const Report& report, Label label);
// Such as "Not conformant: weather as executa".
std::string title_of(const Report& report);
// Sentences on its other revisions, on what was left untested, and on which --fail-on fails the run.
std::vector<std::string> remarks_on(const Report& report);
// The counts of rules, the time, and those remarks.
std::string summary_of(const Report& report);
std::string stale_entry(const Rule& rule);
// Empty if the report has no command. It has several lines if a word of that has.
std::string repeat_command(const Report& report, const Rule& rule, std::string_view revision = {});

// The evidence near its mark. `from_mark` is empty if it has none.
struct MarkedText {
  std::string before;
  std::string from_mark;
  bool has_mark;
};
MarkedText marked(const Evidence& evidence, std::size_t context_bytes);

std::string decimal_seconds(Duration time);

// Expected, found, the bytes with a line that marks them, stderr, cause, fix and repeat, each with its label.
std::string failure_in_lines(const Report& report, const RuleResult& result);
std::string evidence_in_lines(const Verdict& verdict);
std::string log_in_lines(const Verdict& verdict);
std::string labelled_line(std::string_view label, std::string_view text);

// In which revisions the rule holds, and from which it is a `must`. Empty if it is the same in all.
std::string revisions_of(const Rule& rule);
// Each fault that the plugin has only in a revision other than the one checked, in a few lines.
std::string faults_in_other_revisions(const Report& report);

}  // namespace plugboard::conformance
