#include <algorithm>
#include <map>
#include <span>

#include <fmt/color.h>
#include <fmt/format.h>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"
#include "plugboard/conformance/shell.hpp"
#include "plugboard/process/child.hpp"

namespace plugboard::conformance {
namespace {

using Colour = fmt::terminal_color;

class TerminalReport {
 public:
  TerminalReport(const Report& report, const TerminalStyle& style) : report_(report), style_(style) {}

  // The findings stand next to the verdict, since the start of a long report scrolls away.
  std::string text() {
    if (!style_.verbose) add_counts_by_reason(Status::skip);
    if (!text_.empty() && has_findings()) text_ += '\n';
    for (const Label label : {Label::fail, Label::stale, Label::warn, Label::note, Label::known}) {
      for (const RuleResult& result : report_.results) {
        if (label_of(result) == label) add_finding(result);
      }
    }
    text_ += faults_in_other_revisions(report_);
    if (style_.verbose) {
      add_every_rule();
    } else {
      add_counts_by_reason(Status::blocked);
    }
    add_blockers();
    add_reminder_of_failures();
    return fmt::format("{}{}: {} as {}. {}\n", text_,
                       report_.conformant() ? paint(Colour::green, "CONFORMANT") : paint(Colour::red, "NOT CONFORMANT"),
                       wire::printable(report_.plugin), report_.suite->title(), summary_of(report_));
  }

 private:
  [[nodiscard]] std::string paint(Colour colour, std::string_view text) const {
    return style_.colour ? fmt::format(fmt::fg(colour) | fmt::emphasis::bold, "{}", text) : std::string(text);
  }

  [[nodiscard]] std::string painted_label(const RuleResult& result) const {
    const Label label = label_of(result);
    switch (label) {
      case Label::skipped:
      case Label::blocked: return "--  ";
      case Label::ok: return paint(Colour::green, "ok  ");
      case Label::fail:
      case Label::stale: return paint(Colour::red, to_string(label));
      case Label::warn: return paint(Colour::yellow, to_string(label));
      case Label::note:
      case Label::known: break;
    }
    return paint(Colour::cyan, to_string(label));
  }

  void add_finding(const RuleResult& result) {
    const Rule& rule = *result.rule;
    if (result.is_stale) {
      text_ += fmt::format("{} {}\n\n", painted_label(result), stale_entry(rule));
    } else if (result.is_known) {
      text_ += fmt::format("{} {}: {}\n", painted_label(result), rule.id, wire::printable(result.verdict.message, 200));
    } else {
      text_ += fmt::format("{} {} ({}; {})\n{}\n", painted_label(result), rule.id, to_string(rule.level),
                           clause_of(*report_.suite, rule), failure_in_lines(report_, result));
    }
  }

  void add_every_rule() {
    for (const RuleResult& result : report_.results) {
      const bool has_reason = result.verdict.status == Status::skip || result.verdict.status == Status::blocked;
      text_ += fmt::format("{} {}{}\n", painted_label(result), result.rule->id,
                           has_reason ? ": " + wire::printable(result.verdict.message) : "");
    }
  }

  [[nodiscard]] bool has_findings() const {
    return std::ranges::any_of(report_.results, [](const RuleResult& result) {
      return result.verdict.status == Status::fail || result.is_stale;
    });
  }

  void add_counts_by_reason(Status status) {
    const std::string prefix = status == Status::skip ? "skipped: " : "";
    std::map<std::string, int> by_reason;
    for (const RuleResult& result : report_.results) {
      if (result.verdict.status == status) ++by_reason[prefix + result.verdict.message];
    }
    for (const auto& [reason, count] : by_reason)
      text_ += fmt::format("{} {} {}\n", count, count == 1 ? "rule" : "rules", wire::printable(reason));
  }

  // Warnings and notes may have pushed them out of view.
  void add_reminder_of_failures() {
    std::vector<std::string_view> failed;
    bool has_lesser_findings = false;
    for (const RuleResult& result : report_.results) {
      const Label label = label_of(result);
      if (label == Label::fail) failed.push_back(result.rule->id);
      has_lesser_findings |= label == Label::warn || label == Label::note;
    }
    if (!failed.empty() && has_lesser_findings) text_ += fmt::format("Fix first: {}\n", fmt::join(failed, ", "));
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

std::string_view writer_of(const transcript::Entry& entry) {
  if (entry.from == transcript::Side::host) return "host";
  return entry.from == transcript::Side::plugin ? "plugin" : "stderr";
}

std::string content_of(const transcript::Entry& entry) {
  constexpr std::size_t kMostBytes = 160;
  if (entry.kind != transcript::Entry::Kind::end) return wire::printable(entry.data, kMostBytes);
  if (entry.from == transcript::Side::host) return "(closed stdin)";
  return "(" + process::ExitStatus{entry.exit_code, entry.signal}.describe() + ")";
}

// Empty unless the host split the entry, or joined it with the next.
std::string note_on_writes(const transcript::Entry& entry) {
  constexpr std::size_t kMostListedSplits = 16;
  if (entry.from != transcript::Side::host) return "";
  std::string note;
  if (entry.splits.size() > kMostListedSplits) {
    note = fmt::format("  (in {} writes)", entry.splits.size() + 1);
  } else if (!entry.splits.empty()) {
    note = fmt::format("  (split after byte {})", fmt::join(entry.splits, ", "));
  }
  if (entry.joins_next) note += "  (in one write with the next)";
  return note;
}

// The end of a conversation, an entry a line.
std::string timeline(std::span<const transcript::Entry> entries) {
  constexpr std::size_t kMostEntries = 40;
  const std::size_t hidden = entries.size() - std::min(entries.size(), kMostEntries);
  std::string text;
  if (hidden > 0) text = labelled_line("stderr", fmt::format("({} earlier entries)", hidden));
  for (const transcript::Entry& entry : entries.subspan(hidden))
    text += labelled_line(writer_of(entry), content_of(entry) + note_on_writes(entry));
  return text;
}

}  // namespace

std::string terminal_report(const Report& report, const TerminalStyle& style) {
  return TerminalReport(report, style).text();
}

std::string terminal_failure(const FailedTrial& failure) {
  const Verdict& verdict = failure.verdict;
  const std::string heading = failure.rule.empty() ? "FAIL\n" : "FAIL " + failure.rule + "\n";
  return heading + labelled_line("found:", wire::printable(verdict.message)) + evidence_in_lines(verdict) +
         log_in_lines(verdict) + "\n" + timeline(failure.transcript.entries);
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
