#include "plugboard/conformance/run/judge.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/log_lines.hpp"
#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance {
namespace {

// Where it was thrown, without its message, which may quote the input.
LogLines frames_of(const Verdict& verdict) {
  LogLines frames;
  std::ranges::copy_if(traceback_in(verdict.log), std::back_inserter(frames),
                       [](const std::string& line) { return line.starts_with(' '); });
  return frames;
}

// Why the options do not let a rule with these needs run.
std::optional<std::string> reason_to_skip(Needs needs, const RunContext& run_context) {
  const bool may_exercise = run_context.options.exercise;
  const bool has_calls = run_context.options.calls && !run_context.options.calls->empty();
  if (needs == Needs::manifest && !run_context.target.is_folder) return "a command has no manifest";
  if (needs == Needs::exercise && !may_exercise) return "prompts may cost money, and need --exercise";
  if (needs == Needs::made_up_calls && !may_exercise) return "calls with wrong arguments need --exercise";
  if (needs == Needs::generated_moves && !may_exercise) return "generated conversations need --exercise";
  if (needs == Needs::idle_time && run_context.options.idle == Duration::zero()) return "--idle is 0";
  if (needs == Needs::calls && !has_calls) return "the plugin's own methods are called only as --calls lists them";
  if (needs == Needs::calls_or_exercise && !has_calls && !may_exercise)
    return "a tool may do harm, and needs --calls or --exercise";
  return std::nullopt;
}

}  // namespace

void Judge::take(const Rule& rule, Attempt made) {
  for (Observation& seen : made.normal_findings) {
    const std::string_view code = seen.finding.code;
    findings_.emplace(code, FirstObservation{std::move(seen), &rule});
  }
  if (made.verdict.status == Status::fail && (!made.passed_otherwise || made.finding_code == rule.id))
    run_context_.ledger->note(rule.id);
  attempts_.emplace(&rule, std::move(made));
}

const Attempt* Judge::attempt_of(const Rule& rule) const {
  const auto made = attempts_.find(&rule);
  return made == attempts_.end() ? nullptr : &made->second;
}

bool Judge::has_all_failed() const {
  return std::ranges::all_of(run_context_.suite.rules, [&](const Rule& rule) {
    return !selection_.is_named(rule) || findings_.contains(rule.id);
  });
}

// A watching rule of another shard is reported here too, if that shard may not see what was seen here.
bool Judge::is_reported(const Rule& rule) const {
  const auto seen = findings_.find(rule.id);
  return selection_.has(rule) ||
         (selection_.is_named(rule) && seen != findings_.end() && !selection_.comes_before(*seen->second.during, rule));
}

std::optional<Verdict> Judge::obstacle_to(const Rule& rule) const {
  if (!run_context_.suite.applies(rule)) return skip("only for " + rule.revisions.describe());
  const Rule* const earlier = run_context_.suite.find(rule.after);
  Verdict before = earlier ? verdict_on(*earlier) : pass();
  const Attempt* const made = earlier ? attempt_of(*earlier) : nullptr;
  const bool is_clear =
      before.status == Status::pass || (made && (made->verdict.status == Status::pass || made->verdict.has_workaround));
  // That a command has no manifest stops nothing else.
  if (before.status == Status::skip && !is_clear && earlier->needs != Needs::manifest) return before;
  if (const auto reason = reason_to_skip(rule.needs, run_context_))
    return Verdict{.status = Status::skip, .message = *reason, .unmet_need = rule.needs};
  if (!is_clear && before.status != Status::skip) return blocked(rule, *earlier);
  if (!rule.occasion.empty() && !run_context_.ledger->has(rule.occasion))
    return skip(fmt::format("no {} came up", rule.occasion));
  const Rule* const breakdown = rule.needs == Needs::generated_moves ? first_breakdown() : nullptr;
  return breakdown ? std::optional(blocked(rule, *breakdown)) : std::nullopt;
}

// A generated conversation would only run into it again.
const Rule* Judge::first_breakdown() const {
  for (const auto& [rule, made] : attempts_) {
    if (made.verdict.status != Status::fail || made.passed_otherwise || rule->needs == Needs::generated_moves) continue;
    const bool is_must = rule->level == Level::must;
    if (is_must && rule->id.starts_with("framing/")) return rule;
    if (made.verdict.ending != Ending::none && (is_must || !(made.was_provoked || made.verdict.has_workaround)))
      return rule;
  }
  return nullptr;
}

// `earlier` has failed, or is itself blocked.
Verdict Judge::blocked(const Rule& rule, const Rule& earlier) const {
  Verdict verdict = verdict_on(earlier);
  if (verdict.status == Status::fail) {
    const std::string detail = is_reported(earlier) ? "" : ": " + verdict.message;
    verdict = {Status::blocked, fmt::format("blocked by {}{}", earlier.id, detail), std::nullopt, &earlier};
  }
  // A mere warning must not make the plugin nonconformant.
  if (!verdict.blocked_by || rule.level != Level::must || verdict.blocked_by->level == Level::must) return verdict;
  return gap(fmt::format("{} has to pass first", verdict.blocked_by->id));
}

// A plugin that exits by itself after a while does so in any conversation that lasts about as long.
const Rule* Judge::idle_exit_behind(const Rule& rule, const Verdict& failure) const {
  const Attempt* const made = attempt_of(rule);
  if (!made || failure.ending != Ending::exit) return nullptr;
  for (const auto& [other, idle] : attempts_) {
    if (other != &rule && other->needs == Needs::idle_time && idle.verdict.ending == Ending::exit &&
        made->time >= idle.time / 2) {
      return other;
    }
  }
  return nullptr;
}

const Rule* Judge::same_cause_as(const Rule& rule, const Verdict& failure) const {
  for (const std::string_view id : rule.follows_from) {
    const Rule* const cause = run_context_.suite.find(id);
    const Attempt* const made = cause ? attempt_of(*cause) : nullptr;
    if (!cause || (made && made->finding_code == rule.id)) continue;
    if (verdict_on(*cause).status == Status::fail) return cause;
  }
  // Silence says nothing about a plugin that does not flush.
  if (failure.ending == Ending::silence && findings_.contains(kUnflushed)) return run_context_.suite.find(kUnflushed);
  if (const Rule* const idle = idle_exit_behind(rule, failure)) return idle;
  if (!failure.has_thrown() || frames_of(failure).empty()) return nullptr;
  // The strictest rule to meet an exception reports it, and of those the first.
  const Rule* first = &rule;
  for (const auto& [other, made] : attempts_) {
    if (std::pair(other->level, other) < std::pair(first->level, first) && made.verdict.has_thrown() &&
        made.finding_code.empty() && other->follows_from.empty() && frames_of(made.verdict) == frames_of(failure)) {
      first = other;
    }
  }
  return first == &rule ? nullptr : first;
}

Verdict Judge::verdict_on(const Rule& rule) const {
  const auto seen = findings_.find(rule.id);
  const Attempt* const made = attempt_of(rule);
  const bool has_finding = seen != findings_.end();
  if (!has_finding && !made) return obstacle_to(rule).value_or(pass());
  Verdict verdict = has_finding ? failure_from(seen->second.observation) : made->verdict;
  if (verdict.status != Status::fail) return verdict;

  // If a finding of another rule decided the conversation, and that rule fails too, it is reported only there.
  const Rule* const other = has_finding ? nullptr : run_context_.suite.find(made->finding_code);
  const bool other_has_failed =
      other && other != &rule &&
      (findings_.contains(other->id) || (attempt_of(*other) && run_context_.ledger->has(other->id)));
  if (other_has_failed) return made->passed_otherwise ? pass() : blocked(rule, *other);
  const Rule* const cause = same_cause_as(rule, verdict);
  return cause ? blocked(rule, *cause) : verdict;
}

RuleResult Judge::result_of(const Rule& rule) const {
  RuleResult result{&rule, verdict_on(rule)};
  const auto seen = findings_.find(rule.id);
  const Attempt* const made = attempt_of(seen == findings_.end() ? rule : *seen->second.during);
  if (!made) return result;
  result.transcript = result.verdict.seen_in ? *result.verdict.seen_in : made->transcript;
  if (!rule.only_watches()) result.time = made->time;
  return result;
}

std::vector<RuleResult> Judge::results() const {
  std::vector<RuleResult> results;
  for (const Rule& rule : run_context_.suite.rules) {
    if (is_reported(rule)) results.push_back(result_of(rule));
  }
  return results;
}

std::vector<RuleResult> Judge::unreported_blockers_of(const std::vector<RuleResult>& results) const {
  std::vector<RuleResult> blockers;
  for (const Rule& rule : run_context_.suite.rules) {
    const auto is_blocked_by_it = [&](const RuleResult& result) { return result.verdict.blocked_by == &rule; };
    if (!is_reported(rule) && std::ranges::any_of(results, is_blocked_by_it)) blockers.push_back(result_of(rule));
  }
  return blockers;
}

}  // namespace plugboard::conformance
