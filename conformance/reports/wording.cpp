#include "plugboard/conformance/reports/wording.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/shell.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::conformance {

std::string clause_of(const Suite& suite, const Rule& rule) {
  std::string anchor(rule.clause);
  std::ranges::transform(anchor, anchor.begin(), [](unsigned char c) { return c == ' ' ? '-' : std::tolower(c); });
  return fmt::format("docs/{}.md#{}", suite.page, anchor);
}

Label label_of(const RuleResult& result) {
  switch (result.verdict.status) {
    case Status::pass: return result.is_stale ? Label::stale : Label::ok;
    case Status::skip: return Label::skipped;
    case Status::blocked: return Label::blocked;
    case Status::fail: break;
  }
  if (result.is_known) return Label::known;
  if (result.rule->level == Level::must) return Label::fail;
  return result.rule->level == Level::should ? Label::warn : Label::note;
}

std::string_view to_string(Label label) {
  switch (label) {
    case Label::ok: return "ok";
    case Label::fail: return "FAIL";
    case Label::warn: return "WARN";
    case Label::note: return "NOTE";
    case Label::known: return "KNOWN";
    case Label::stale: return "STALE";
    case Label::skipped: return "skipped";
    case Label::blocked: break;
  }
  return "blocked";
}

std::size_t count_labelled(const Report& report, Label label) {
  return static_cast<std::size_t>(std::ranges::count(report.results, label, label_of));
}

std::string title_of(const Report& report) {
  const std::string_view verdict = report.conformant() ? "Conformant" : "Not conformant";
  return fmt::format("{}: {} as {}", verdict, wire::printable(report.plugin), report.suite->title());
}

std::vector<std::string> remarks_on(const Report& report) {
  std::vector<std::string> others;
  for (const Report& other : report.other_revisions) {
    const std::size_t faults = other.results.size();
    others.push_back(std::string(other.suite->revision) +
                     (faults == 0 ? "" : fmt::format(" ({} more {})", faults, faults == 1 ? "fault" : "faults")));
  }
  std::vector<std::string> remarks;
  if (!others.empty()) remarks.push_back(fmt::format("It also speaks {}.", fmt::join(others, ", ")));
  if (!report.untested.empty()) remarks.push_back(fmt::format("Left untested: {}.", fmt::join(report.untested, ", ")));
  if (!report.conformant() && report.is_acceptable()) remarks.emplace_back("The baseline excuses it.");
  const auto fails_only_as_should = [&](const RuleResult& result) {
    return report.is_failed_by(result) && !result.is_stale && !result.prevents_conformance();
  };
  if (std::ranges::any_of(report.results, fails_only_as_should)) remarks.emplace_back("It fails --fail-on should.");
  if (report.is_failed_by_untested()) remarks.emplace_back("It fails --fail-on untested.");
  return remarks;
}

std::string summary_of(const Report& report) {
  const auto count = [&](Label label) { return count_labelled(report, label); };
  std::string text =
      fmt::format("Rules: {} passed, {} failed, {} warned, {} noted, {} blocked, {} skipped, in {:.1f} s.",
                  count(Label::ok) + count(Label::stale), count(Label::fail), count(Label::warn), count(Label::note),
                  count(Label::blocked), count(Label::skipped), to_seconds(report.time));
  if (count(Label::known) + count(Label::stale) > 0)
    text += fmt::format(" Baseline: {} known, {} stale.", count(Label::known), count(Label::stale));
  for (const std::string& remark : remarks_on(report)) text.append(" ").append(remark);
  return text;
}

std::string stale_entry(const Rule& rule) { return fmt::format("{} passes now; take it out of the baseline", rule.id); }

std::string repeat_command(const Report& report, const Rule& rule, std::string_view revision) {
  std::vector<std::string> command = report.command;
  if (!command.empty() && !revision.empty()) command.insert(command.begin() + 1, {"--revision", std::string(revision)});
  if (!command.empty()) command.insert(command.begin() + 1, {"--only", std::string(rule.id)});
  return shell_command(std::move(command));
}

MarkedText marked(const Evidence& evidence, std::size_t context_bytes) {
  const std::string_view bytes = evidence.bytes;
  if (!evidence.offset) return {wire::printable(bytes, 2 * context_bytes), "", false};
  const std::size_t mark = std::min(*evidence.offset, bytes.size());
  std::size_t start = mark - std::min(mark, context_bytes);
  while (start > 0 && wire::continues_character(bytes[start])) --start;
  return {(start > 0 ? "..." : "") + wire::printable(bytes.substr(start, mark - start)),
          wire::printable(bytes.substr(mark), context_bytes), true};
}

std::string decimal_seconds(Duration time) { return fmt::format("{:.3f}", to_seconds(time)); }

std::string labelled_line(std::string_view label, std::string_view text) {
  return fmt::format("  {:10}{}\n", label, text);
}

std::string evidence_in_lines(const Verdict& verdict) {
  constexpr std::size_t kContextBytes = 48;
  if (!verdict.has_evidence()) return "";
  const auto [before, from_mark, has_mark] = marked(*verdict.evidence, kContextBytes);
  return labelled_line("bytes:", before + from_mark) +
         (has_mark ? labelled_line("", std::string(wire::count_characters(before), ' ') + "^") : "");
}

std::string log_in_lines(const Verdict& verdict) {
  if (verdict.log.size() == 1 && verdict.message.ends_with(verdict.log.front())) return "";
  std::string text;
  for (const std::string& line : verdict.log) text += labelled_line(text.empty() ? "stderr:" : "", line);
  return text;
}

std::string failure_in_lines(const Report& report, const RuleResult& result) {
  const Rule& rule = *result.rule;
  const auto [cause, fix] = advice_on(rule, result.verdict);
  return labelled_line("expected:", rule.requirement) +
         labelled_line("found:", wire::printable(result.verdict.message)) + evidence_in_lines(result.verdict) +
         log_in_lines(result.verdict) + (cause.empty() ? "" : labelled_line("cause:", cause)) +
         labelled_line("fix:", fix) +
         (report.command.empty() ? "" : labelled_line("repeat:", repeat_command(report, rule)));
}

std::string revisions_of(const Rule& rule) {
  return rule.must_since.empty() ? rule.revisions.describe() : fmt::format("should before {}", rule.must_since);
}

std::string faults_in_other_revisions(const Report& report) {
  std::string text;
  for (const Report& other : report.other_revisions) {
    for (const RuleResult& result : other.results) {
      const Rule& rule = *result.rule;
      text += fmt::format("ALSO {} ({}; only in {}, which does not count here)\n", rule.id, to_string(rule.level),
                          other.suite->revision);
      text += labelled_line("found:", wire::printable(result.verdict.message)) +
              labelled_line("fix:", advice_on(rule, result.verdict).fix);
      if (!report.command.empty())
        text += labelled_line("repeat:", repeat_command(report, rule, other.suite->revision));
      text += '\n';
    }
  }
  return text;
}

}  // namespace plugboard::conformance
