#include <algorithm>
#include <map>

#include <fmt/color.h>
#include <fmt/format.h>

#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/process/child.hpp"

namespace plugboard::conformance {
namespace {

using Colour = fmt::terminal_color;

constexpr std::size_t kBytesBeforeMark = 48;
constexpr std::size_t kBytesFromMark = 48;

std::string field(std::string_view label, std::string_view text) { return fmt::format("  {:10}{}\n", label, text); }

std::string shell_word(const std::string& word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return wire::printable(quoted + "'");
}

std::string shell_command(std::vector<std::string> command) {
  std::ranges::transform(command, command.begin(), shell_word);
  return fmt::format("{}", fmt::join(command, " "));
}

std::string repeat_command(std::vector<std::string> command, const Rule& rule) {
  command.insert(command.begin() + 1, {"--only", std::string(rule.id)});
  return shell_command(std::move(command));
}

std::string timeline(const transcript::Transcript& conversation) {
  constexpr std::size_t kShownEntries = 40;
  const auto& entries = conversation.entries;
  const std::size_t hidden = entries.size() - std::min(entries.size(), kShownEntries);
  std::string text = hidden > 0 ? field("", fmt::format("({} earlier entries)", hidden)) : "";
  for (const transcript::Entry& entry : std::span(entries).subspan(hidden)) {
    const bool is_host = entry.from == transcript::Side::host;
    std::string line = wire::printable(entry.data, 160);
    if (entry.kind == transcript::Entry::Kind::end)
      line = is_host ? "(closed stdin)" : "(" + process::ExitStatus{entry.exit_code, entry.signal}.describe() + ")";
    if (is_host && !entry.splits.empty()) line += fmt::format("  (split after byte {})", fmt::join(entry.splits, ", "));
    if (is_host && entry.joins_next) line += "  (in one write with the next)";
    text += field(is_host ? "host" : entry.from == transcript::Side::plugin ? "plugin" : "stderr", line);
  }
  return text;
}

std::string marked(const Evidence& evidence) {
  const std::string_view bytes = evidence.bytes;
  if (!evidence.offset) return field("bytes:", wire::printable(bytes, kBytesBeforeMark + kBytesFromMark));
  const std::size_t mark = std::min(*evidence.offset, bytes.size());
  std::size_t start = mark - std::min(mark, kBytesBeforeMark);
  while (start > 0 && (bytes[start] & 0xc0) == 0x80) --start;
  const std::string before = (start > 0 ? "..." : "") + wire::printable(bytes.substr(start, mark - start));
  const std::size_t indent = wire::count_characters(before);
  return field("bytes:", before + wire::printable(bytes.substr(mark), kBytesFromMark)) +
         field("", std::string(indent, ' ') + "^");
}

class Page {
 public:
  Page(const Report& report, const TerminalStyle& style) : report_(report), style_(style) {}

  std::string text() {
    for (const Level level : {Level::must, Level::should, Level::info}) {
      for (const RuleResult& result : report_.results) {
        if (result.rule->level == level && result.verdict.status == Status::fail) add_failure(result);
      }
    }
    style_.verbose ? add_every_rule() : add_rules_not_run();
    add_verdict();
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string paint(Colour colour, std::string_view text) const {
    return style_.colour ? fmt::format(fmt::fg(colour) | fmt::emphasis::bold, "{}", text) : std::string(text);
  }

  [[nodiscard]] std::string label(const RuleResult& result) const {
    if (result.verdict.status == Status::pass) return paint(Colour::green, "ok  ");
    if (result.verdict.status != Status::fail) return "--  ";
    if (result.rule->level == Level::must) return paint(Colour::red, "FAIL");
    return result.rule->level == Level::should ? paint(Colour::yellow, "WARN") : paint(Colour::cyan, "NOTE");
  }

  void add_failure(const RuleResult& result) {
    const auto& [rule, verdict, time, conversation] = result;
    text_ += fmt::format("{} {} ({}; {})\n", label(result), rule->id, to_string(rule->level),
                         clause_of(*report_.suite, *rule));
    text_ += field("expected:", rule->requirement) + field("found:", wire::printable(verdict.message));
    if (verdict.evidence && !verdict.evidence->bytes.empty()) text_ += marked(*verdict.evidence);
    text_ += field("cause:", rule->cause) + field("fix:", rule->fix);
    if (!style_.command.empty()) text_ += field("repeat:", repeat_command(style_.command, *rule));
    text_ += '\n';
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
    for (const auto& [rule, verdict, time, conversation] : report_.results) {
      if (verdict.status == Status::blocked) ++by_reason[verdict.message];
      if (verdict.status == Status::skip) ++by_reason["skipped: " + verdict.message];
    }
    for (const auto& [reason, count] : by_reason) {
      text_ += fmt::format("{} {} {}\n", count, count == 1 ? "rule" : "rules", wire::printable(reason));
    }
  }

  void add_verdict() {
    const auto count = [&](Status status, std::optional<Level> level = std::nullopt) {
      return std::ranges::count_if(report_.results, [&](const RuleResult& result) {
        return result.verdict.status == status && result.rule->level == level.value_or(result.rule->level);
      });
    };
    text_ += fmt::format(
        "{}: {} as {}. Rules: {} passed, {} failed, {} warned, {} noted, {} blocked, {} skipped, in {:.1f} s.",
        report_.conformant() ? paint(Colour::green, "CONFORMANT") : paint(Colour::red, "NOT CONFORMANT"),
        wire::printable(report_.plugin), report_.suite->dialect.name, count(Status::pass),
        count(Status::fail, Level::must), count(Status::fail, Level::should), count(Status::fail, Level::info),
        count(Status::blocked), count(Status::skip), to_seconds(report_.time));
    if (!report_.untested.empty()) text_ += fmt::format(" Left untested: {}.", fmt::join(report_.untested, ", "));
    text_ += '\n';
  }

  const Report& report_;
  const TerminalStyle& style_;
  std::string text_;
};

}  // namespace

std::string terminal_report(const Report& report, const TerminalStyle& style) { return Page(report, style).text(); }

std::string terminal_failure(const FailedTrial& failure) {
  std::string text = fmt::format("FAIL{}{}\n", failure.rule.empty() ? "" : " ", failure.rule) +
                     field("found:", wire::printable(failure.verdict.message));
  if (failure.verdict.evidence && !failure.verdict.evidence->bytes.empty()) text += marked(*failure.verdict.evidence);
  return text + "\n" + timeline(failure.transcript);
}

std::string terminal_fuzz_report(const FuzzReport& report, const std::vector<std::string>& repeat) {
  if (report.failure) {
    return terminal_failure(*report.failure) + "\n" + field("repeat:", shell_command(repeat)) +
           fmt::format("Conversation {} of seed {} failed, and was shrunk from {} moves to {}.\n", report.conversations,
                       report.seed, report.moves_before_shrinking, report.moves);
  }
  return fmt::format("No fault in {} conversations of seed {}.{}\n", report.conversations, report.seed,
                     report.exercised ? "" : " Left untested: generated calls and prompts (--exercise).");
}

std::string terminal_rule_list(const std::vector<const Suite*>& suites) {
  std::string text;
  for (const Suite* suite : suites) {
    for (const Rule& rule : suite->rules) {
      text += fmt::format("{:9}{:7}{:42} {}\n", suite->dialect.name, to_string(rule.level), rule.id, rule.requirement);
    }
  }
  return text;
}

std::string terminal_explanation(const Suite& suite, const Rule& rule) {
  return fmt::format("{} ({}; {})\n", rule.id, to_string(rule.level), clause_of(suite, rule)) +
         field("expected:", rule.requirement) + field("cause:", rule.cause) + field("fix:", rule.fix) +
         field("fails on:", fmt::format("plugboard-mock {} --fault {}", suite.dialect.name, rule.broken_by));
}

}  // namespace plugboard::conformance
