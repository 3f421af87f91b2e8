#include "plugboard/conformance/runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <set>

#include <fmt/core.h>
#include <fnmatch.h>

#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance {
namespace {

// One conversation, before it is weighed against the others.
struct Attempt {
  Verdict verdict;
  std::string_view finding_code = {};  // Of the finding that decided it, if one did.
  bool failed_opening = false;
  std::vector<Observation> normal_findings = {};
  Duration time = {};
  std::optional<transcript::Transcript> transcript = {};
};

std::optional<std::string> reason_to_skip(Needs needs, const Bench& bench) {
  if (needs == Needs::manifest && !bench.target.is_folder) return "a command has no manifest";
  if (needs == Needs::exercise && !bench.options.exercise) return "prompts may cost money, and need --exercise";
  if (needs == Needs::calls && !bench.options.calls)
    return "the plugin's own methods are called only as --calls lists them";
  return std::nullopt;
}

Attempt attempt(const Rule& rule, const Bench& bench) {
  const auto started = Clock::now();
  Attempt made;
  Probe plugin(bench);
  try {
    made.verdict = rule.check(plugin);
  } catch (const Interrupted& interrupted) {
    made = {interrupted.verdict, interrupted.finding ? interrupted.finding->code : "", plugin.is_opening()};
  }
  for (const auto& [finding, evidence] : plugin.provoked_findings()) {
    const Rule* const watcher = bench.suite.find(finding.code);
    if (made.verdict.status != Status::pass || !watcher || watcher->level != Level::must) continue;
    made = {fail(rpc::describe(finding), evidence), finding.code};
  }
  made.normal_findings = plugin.normal_findings();
  if (made.verdict.status == Status::fail || !made.normal_findings.empty()) made.transcript = plugin.transcript();
  made.time = Clock::now() - started;
  return made;
}

class Run {
 public:
  Run(const Bench& bench, const ProgressHandler& on_progress) : bench_(bench), on_progress_(on_progress) {}

  Report report() {
    choose_conversations();
    while (run_next_wave()) {
    }
    Report report{&bench_.suite, bench_.target.manifest.id};
    for (const Rule& rule : bench_.suite.rules) {
      if (!is_selected(rule)) continue;
      const auto made = attempts_.find(&rule);
      report.results.push_back({&rule, verdict_on(rule), made == attempts_.end() ? Duration() : made->second.time});
      if (report.results.back().verdict.status != Status::fail) continue;
      report.results.back().transcript =
          attempts_.at(seen_in_.contains(rule.id) ? seen_in_.at(rule.id) : &rule).transcript;
    }
    note_untested(report);
    return report;
  }

 private:
  [[nodiscard]] bool is_selected(const Rule& rule) const {
    const auto names_it = [id = std::string(rule.id)](const std::string& glob) {
      return ::fnmatch(glob.c_str(), id.c_str(), 0) == 0;
    };
    return bench_.options.only.empty() || std::ranges::any_of(bench_.options.only, names_it);
  }

  void need(const Rule* rule) {
    for (; rule; rule = bench_.suite.find(rule->after)) {
      if (rule->check) waiting_.insert(rule);
    }
  }

  void choose_conversations() {
    const auto& rules = bench_.suite.rules;
    for (const Rule& rule : rules) {
      if (is_selected(rule)) need(&rule);
    }
    // A watching rule must see the same normal traffic as in a whole run.
    if (std::ranges::any_of(rules, [&](const Rule& rule) { return !rule.check && is_selected(rule); })) {
      for (const Rule& rule : rules) {
        if (rule.level == Level::must) need(&rule);
      }
    }
    if (waiting_.empty()) throw CannotRun("--only matches no rule; `plugboard-check rules` lists them");
    total_ = waiting_.size();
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
    if (before.status == Status::fail) return blocked_by(*earlier, before);
    return before.status == Status::blocked ? std::optional(before) : std::nullopt;
  }

  [[nodiscard]] Verdict blocked_by(const Rule& cause, const Verdict& failure) const {
    return {Status::blocked, is_selected(cause) ? fmt::format("blocked by {}", cause.id)
                                                : fmt::format("blocked by {}: {}", cause.id, failure.message)};
  }

  [[nodiscard]] Verdict verdict_on(const Rule& rule) const {
    if (const auto seen = findings_.find(rule.id); seen != findings_.end()) {
      return fail(rpc::describe(seen->second.finding), seen->second.evidence);
    }
    const auto made = attempts_.find(&rule);
    if (made == attempts_.end()) return obstacle_to(rule).value_or(pass());
    // One root cause is reported once.
    const Rule* const watcher = bench_.suite.find(made->second.finding_code);
    if (watcher && findings_.contains(watcher->id)) return blocked_by(*watcher, verdict_on(*watcher));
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
    if (const std::size_t others = bench_.suite.rules.size() - report.results.size(); others > 0) {
      report.untested.push_back(fmt::format("{} other rules (--only)", others));
    }
  }

  const Bench& bench_;
  const ProgressHandler& on_progress_;
  std::set<const Rule*> waiting_;
  std::map<const Rule*, Attempt> attempts_;
  std::map<std::string_view, Observation> findings_;  // The first of each kind, from normal use.
  std::map<std::string_view, const Rule*> seen_in_;   // Whose conversation gave each.
  std::size_t done_ = 0;
  std::size_t total_ = 0;
};

}  // namespace

bool Report::conformant() const {
  return std::ranges::none_of(results, [](const RuleResult& result) {
    return result.rule->level == Level::must &&
           (result.verdict.status == Status::fail || result.verdict.status == Status::blocked);
  });
}

Report check(const Target& target, const CheckOptions& options, const ProgressHandler& on_progress) {
  const auto started = Clock::now();
  const Bench bench{target, suite_for(*target.manifest.dialect), options, std::make_shared<const process::Guardian>()};
  if (bench.suite.rules.empty()) {
    throw CannotRun(fmt::format("there are no rules for the {} dialect; `plugboard-check fuzz` and `replay` speak it",
                                bench.suite.dialect.name));
  }
  Report report = Run(bench, on_progress).report();
  report.time = Clock::now() - started;
  return report;
}

}  // namespace plugboard::conformance
