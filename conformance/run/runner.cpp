#include "plugboard/conformance/run/runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/run/attempt.hpp"
#include "plugboard/conformance/run/selection.hpp"

namespace plugboard::conformance {
namespace {

std::optional<std::string> reason_to_skip(Needs needs, const Bench& bench) {
  const bool may_exercise = bench.options.exercise;
  const bool has_calls = bench.options.calls && !bench.options.calls->empty();
  if (needs == Needs::manifest && !bench.target.is_folder) return "a command has no manifest";
  if (needs == Needs::exercise && !may_exercise) return "prompts may cost money, and need --exercise";
  if (needs == Needs::made_up_calls && !may_exercise) return "calls with wrong arguments need --exercise";
  if (needs == Needs::calls && !has_calls) return "the plugin's own methods are called only as --calls lists them";
  if (needs == Needs::calls_or_exercise && !has_calls && !may_exercise)
    return "a tool may do harm, and needs --calls or --exercise";
  return std::nullopt;
}

class Run {
 public:
  Run(const Bench& bench, const ProgressHandler& on_progress) : bench_(bench), on_progress_(on_progress) {}

  Report report() {
    while (!has_all_failed() && run_next_wave()) {
    }
    Report report{&bench_.suite, bench_.target.manifest.id};
    for (const Rule& rule : bench_.suite.rules) {
      if (!is_reported(rule)) continue;
      RuleResult& result = report.results.emplace_back(RuleResult{&rule, verdict_on(rule)});
      const auto made = attempts_.find(seen_in_.contains(rule.id) ? seen_in_.at(rule.id) : &rule);
      if (made == attempts_.end()) continue;
      result.transcript = made->second.transcript;
      if (!rule.only_watches()) result.time = made->second.time;
    }
    note_untested(report);
    return report;
  }

 private:
  [[nodiscard]] bool has_all_failed() const {
    return std::ranges::all_of(bench_.suite.rules, [&](const Rule& rule) {
      return !selection_.is_named(rule) || findings_.contains(rule.id);
    });
  }

  // A watching rule of another shard is reported here too, if that shard may not see what was seen here.
  [[nodiscard]] bool is_reported(const Rule& rule) const {
    const auto seen = seen_in_.find(rule.id);
    return selection_.has(rule) ||
           (selection_.is_named(rule) && seen != seen_in_.end() && !selection_.comes_before(*seen->second, rule));
  }

  // Runs the rules that wait for no other. False if there were none.
  bool run_next_wave() {
    std::vector<const Rule*> wave;
    std::ranges::copy_if(waiting_, std::back_inserter(wave),
                         [&](const Rule* rule) { return !waiting_.contains(bench_.suite.find(rule->after)); });
    for (const Rule* rule : wave) waiting_.erase(rule);
    const bool any = !wave.empty();
    done_ += std::erase_if(wave, [&](const Rule* rule) { return obstacle_to(*rule).has_value(); });

    std::vector<Attempt> made = attempt_all(wave);
    for (std::size_t i = 0; i < wave.size(); ++i) {
      // Its handshake has worked before. It may be slow under our load, or allow only one copy of itself.
      if (made[i].failed_opening && wave.size() > 1 && bench_.options.jobs > 1) made[i] = attempt(*wave[i], bench_);
      for (Observation& seen : made[i].normal_findings) {
        seen_in_.emplace(seen.finding.code, wave[i]);
        findings_.emplace(seen.finding.code, std::move(seen));
      }
      attempts_.emplace(wave[i], std::move(made[i]));
    }
    return any;
  }

  std::vector<Attempt> attempt_all(const std::vector<const Rule*>& rules) {
    std::vector<Attempt> made(rules.size());
    std::atomic<std::size_t> next = 0;
    std::mutex progress;
    const auto work = [&] {
      for (std::size_t i = next++; i < rules.size(); i = next++) {
        made[i] = attempt(*rules[i], bench_);
        const std::lock_guard lock(progress);
        if (on_progress_) on_progress_(*rules[i], ++done_, total_);
      }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(bench_.options.jobs, rules.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, work);
    for (auto& worker : workers) worker.get();
    return made;
  }

  // Why the rule is not run, or its silence means nothing.
  [[nodiscard]] std::optional<Verdict> obstacle_to(const Rule& rule) const {
    const Rule* const earlier = bench_.suite.find(rule.after);
    Verdict before = earlier ? verdict_on(*earlier) : pass();
    // That a command has no manifest stops nothing else.
    if (before.status == Status::skip && earlier->needs != Needs::manifest) return before;
    if (const auto reason = reason_to_skip(rule.needs, bench_)) return skip(*reason);
    if (before.status == Status::pass || before.status == Status::skip) return std::nullopt;
    if (before.status == Status::fail) before = blocked_by(*earlier, before);
    // A mere warning must not make the plugin nonconformant.
    if (rule.level != Level::must || before.blocked_by->level == Level::must) return before;
    return gap(fmt::format("{} fails, and is needed to try them", before.blocked_by->id));
  }

  [[nodiscard]] Verdict blocked_by(const Rule& cause, const Verdict& failure) const {
    const std::string message =
        fmt::format("blocked by {}{}", cause.id, is_reported(cause) ? "" : ": " + failure.message);
    return {Status::blocked, message, std::nullopt, &cause};
  }

  [[nodiscard]] Verdict verdict_on(const Rule& rule) const {
    if (const auto seen = findings_.find(rule.id); seen != findings_.end()) {
      return fail(rpc::describe(seen->second.finding), seen->second.evidence);
    }
    const auto made = attempts_.find(&rule);
    if (made == attempts_.end()) return obstacle_to(rule).value_or(pass());
    // One root cause is reported once.
    const Rule* const watcher = bench_.suite.find(made->second.finding_code);
    if (watcher && watcher != &rule && findings_.contains(watcher->id))
      return blocked_by(*watcher, verdict_on(*watcher));
    const Rule* const cause = bench_.suite.find(rule.follows_from);
    if (cause && made->second.verdict.status == Status::fail && verdict_on(*cause).status == Status::fail)
      return blocked_by(*cause, verdict_on(*cause));
    return made->second.verdict;
  }

  void note_untested(Report& report) const {
    const auto was_left_out = [&](Needs needs) {
      const auto reason = reason_to_skip(needs, bench_);
      return std::ranges::any_of(report.results,
                                 [&](const RuleResult& result) { return result.verdict.message == reason; });
    };
    if (was_left_out(Needs::exercise)) report.untested.emplace_back("prompts (--exercise)");
    if (was_left_out(Needs::calls)) report.untested.emplace_back("the plugin's own methods (--calls)");
    if (was_left_out(Needs::calls_or_exercise)) report.untested.emplace_back("tools (--calls or --exercise)");
    if (was_left_out(Needs::made_up_calls)) report.untested.emplace_back("wrong arguments (--exercise)");
    std::map<std::string, int> gaps;
    for (const RuleResult& result : report.results) {
      if (result.verdict.is_gap) ++gaps[wire::printable(result.verdict.message, 100)];
    }
    for (const auto& [reason, count] : gaps)
      report.untested.push_back(fmt::format("{} {} ({})", count, count == 1 ? "rule" : "rules", reason));
    if (const std::size_t others = bench_.suite.rules.size() - report.results.size(); others > 0) {
      report.untested.push_back(
          fmt::format("{} other rules ({})", others, bench_.options.shards > 1 ? "--shard" : "--only"));
    }
  }

  const Bench& bench_;
  const ProgressHandler& on_progress_;
  Selection selection_{bench_.suite, bench_.options};
  std::set<const Rule*> waiting_ = selection_.conversations();
  std::map<const Rule*, Attempt> attempts_;
  std::map<std::string_view, Observation> findings_;  // The first of each kind, from normal use.
  std::map<std::string_view, const Rule*> seen_in_;   // Whose conversation gave each.
  std::size_t done_ = 0;
  std::size_t total_ = waiting_.size();
};

}  // namespace

bool RuleResult::prevents_conformance() const {
  if (verdict.status == Status::blocked) return rule->level == Level::must || verdict.blocked_by->level == Level::must;
  return verdict.status == Status::fail && rule->level == Level::must;
}

bool Report::conformant() const { return std::ranges::none_of(results, &RuleResult::prevents_conformance); }

bool Report::is_acceptable() const {
  return std::ranges::none_of(results, [](const RuleResult& result) {
    return result.is_stale || (result.prevents_conformance() && !result.is_known);
  });
}

Report check(const Suite& suite, const Target& target, const CheckOptions& options,
             const ProgressHandler& on_progress) {
  const auto started = Clock::now();
  const Bench bench{target, suite, options, std::make_shared<const process::Guardian>()};
  Report report = Run(bench, on_progress).report();
  report.time = Clock::now() - started;
  return report;
}

}  // namespace plugboard::conformance
