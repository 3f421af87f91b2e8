#include <map>

#include <fmt/color.h>
#include <fmt/format.h>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"
#include "plugboard/conformance/shell.hpp"

namespace plugboard::conformance {
namespace {

using Colour = fmt::terminal_color;

class Page {
 public:
  Page(const Report& report, const TerminalStyle& style) : report_(report), style_(style) {}

  std::string text() {
    for (const std::string_view label : {"FAIL", "STALE", "WARN", "NOTE", "KNOWN"}) {
      for (const RuleResult& result : report_.results) {
        if (label_of(result) == label) add_finding(result);
      }
    }
    text_ += faults_in_other_revisions(report_);
    if (style_.verbose) {
      add_every_rule();
    } else {
      add_rules_not_run();
    }
    add_blockers();
    return fmt::format("{}{}: {} as {}. {}\n", text_,
                       report_.conformant() ? paint(Colour::green, "CONFORMANT") : paint(Colour::red, "NOT CONFORMANT"),
                       wire::printable(report_.plugin), report_.suite->title(), summary_of(report_));
  }

 private:
  [[nodiscard]] std::string paint(Colour colour, std::string_view text) const {
    return style_.colour ? fmt::format(fmt::fg(colour) | fmt::emphasis::bold, "{}", text) : std::string(text);
  }

  [[nodiscard]] std::string label(const RuleResult& result) const {
    const std::string_view word = label_of(result);
    if (word == "skipped" || word == "blocked") return "--  ";
    if (word == "ok") return paint(Colour::green, "ok  ");
    return paint(word == "FAIL" || word == "STALE" ? Colour::red
                 : word == "WARN"                  ? Colour::yellow
                                                   : Colour::cyan,
                 word);
  }

  void add_finding(const RuleResult& result) {
    const Rule& rule = *result.rule;
    if (result.is_stale) {
      text_ += fmt::format("{} {}\n\n", label(result), stale_entry(rule));
    } else if (result.is_known) {
      text_ += fmt::format("{} {}: {}\n", label(result), rule.id, wire::printable(result.verdict.message, 200));
    } else {
      text_ += fmt::format("{} {} ({}; {})\n{}\n", label(result), rule.id, to_string(rule.level),
                           clause_of(*report_.suite, rule), failure_in_lines(report_, result));
    }
  }

  void add_every_rule() {
    for (const RuleResult& result : report_.results) {
      const bool has_reason = result.verdict.status == Status::skip || result.verdict.status == Status::blocked;
      text_ += fmt::format("{} {}{}\n", label(result), result.rule->id,
                           has_reason ? ": " + wire::printable(result.verdict.message) : "");
    }
  }

  void add_rules_not_run() {
    std::map<std::string, int> by_reason;
    for (const RuleResult& result : report_.results) {
      if (result.verdict.status == Status::blocked) ++by_reason[result.verdict.message];
      if (result.verdict.status == Status::skip) ++by_reason["skipped: " + result.verdict.message];
    }
    for (const auto& [reason, count] : by_reason)
      text_ += fmt::format("{} {} {}\n", count, count == 1 ? "rule" : "rules", wire::printable(reason));
  }

  void add_blockers() {
    for (const RuleResult& blocker : report_.blockers) {
      const std::string fix = advice_on(*blocker.rule, blocker.verdict).fix;
      text_ += fmt::format("To mend {}, which was not selected:\n{}", blocker.rule->id, labelled_line("fix:", fix));
    }
  }

  const Report& report_;
  const TerminalStyle& style_;
  std::string text_;
};

}  // namespace

std::string terminal_report(const Report& report, const TerminalStyle& style) { return Page(report, style).text(); }

std::string terminal_failure(const FailedTrial& failure) {
  std::string text = fmt::format("FAIL{}{}\n{}{}\n", failure.rule.empty() ? "" : " ", failure.rule,
                                 labelled_line("found:", wire::printable(failure.verdict.message)),
                                 evidence_in_lines(failure.verdict.evidence) + log_in_lines(failure.verdict));
  for (const TimelineRow& row : timeline(failure.transcript, 40, 160)) {
    text += labelled_line(row.from == transcript::Side::host     ? "host"
                          : row.from == transcript::Side::plugin ? "plugin"
                                                                 : "stderr",
                          row.text);
  }
  return text;
}

std::string terminal_fuzz_report(const FuzzReport& report, const std::vector<std::string>& repeat) {
  if (report.failure) {
    return terminal_failure(*report.failure) + "\n" + labelled_line("repeat:", shell_command(repeat)) +
           fmt::format("Conversation {} of seed {} failed, and was shrunk from {} moves to {}.\n", report.conversations,
                       report.seed, report.moves_before_shrinking, report.moves);
  }
  return fmt::format("No fault in {} conversations of seed {}.{}\n", report.conversations, report.seed,
                     report.exercised ? "" : " Left untested: generated calls and prompts (--exercise).");
}

}  // namespace plugboard::conformance
