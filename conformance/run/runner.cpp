#include "plugboard/conformance/run/runner.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/run/judge.hpp"
#include "plugboard/conformance/run/revisions.hpp"
#include "plugboard/conformance/run/untested.hpp"

namespace plugboard::conformance {
namespace {

class Run {
 public:
  Run(const RunContext& run_context, const ProgressHandler& on_progress)
      : run_context_(run_context), on_progress_(on_progress) {}

  Report report() {
    while (!judge_.has_all_failed()) {
      if (!run_next_batch()) break;
    }
    collect_idle_conversation();
    Report report{&run_context_.suite, run_context_.target.manifest.id, judge_.results()};
    report.blockers = judge_.unreported_blockers_of(report.results);
    report.untested = untested_parts(report.results, run_context_);
    return report;
  }

 private:
  [[nodiscard]] bool must_wait(const Rule& rule) const {
    const auto is_waiting = [&](std::string_view id) { return waiting_.contains(run_context_.suite.find(id)); };
    if (rule.needs == Needs::generated_moves) return waiting_.size() > 1;
    return is_waiting(rule.after) || std::ranges::any_of(rule.informed_by, is_waiting);
  }

  // Runs the rules that wait for no other. False if there were none.
  bool run_next_batch() {
    std::vector<const Rule*> batch;
    std::ranges::copy_if(waiting_, std::back_inserter(batch), [&](const Rule* rule) { return !must_wait(*rule); });
    if (std::ranges::any_of(batch, &Rule::goes_first))
      std::erase_if(batch, [](const Rule* rule) { return !rule->goes_first && rule->needs != Needs::idle_time; });
    for (const Rule* rule : batch) waiting_.erase(rule);
    if (batch.empty()) return false;
    done_ += std::erase_if(batch, [&](const Rule* rule) { return judge_.obstacle_to(*rule).has_value(); });

    const auto idle = std::ranges::find(batch, Needs::idle_time, &Rule::needs);
    if (idle != batch.end() && run_context_.options.jobs > 1) {
      idle_rule_ = *idle;
      idle_attempt_ = std::async(std::launch::async, [this] { return attempt_and_count(*idle_rule_); });
      batch.erase(idle);
    }
    const bool is_concurrent = run_context_.options.jobs > 1 && (batch.size() > 1 || idle_attempt_.valid());
    std::vector<Attempt> made = attempt_all(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) settle(*batch[i], std::move(made[i]), is_concurrent);
    return true;
  }

  Attempt attempt_and_count(const Rule& rule) {
    report_progress([&] { running_.push_back(rule.id); });
    Attempt made = attempt(rule, run_context_);
    report_progress([&] { done_ += std::erase(running_, rule.id); });
    return made;
  }

  void report_progress(const std::function<void()>& step) {
    const std::lock_guard lock(progress_mutex_);
    step();
    if (on_progress_) on_progress_({done_, total_, running_, run_context_.suite.revision});
  }

  std::vector<Attempt> attempt_all(const std::vector<const Rule*>& rules) {
    std::vector<Attempt> made(rules.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < rules.size(); i = next++) made[i] = attempt_and_count(*rules[i]);
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(run_context_.options.jobs, rules.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, work);
    for (auto& worker : workers) worker.get();
    return made;
  }

  void collect_idle_conversation() {
    if (idle_attempt_.valid()) settle(*idle_rule_, idle_attempt_.get(), /*was_concurrent=*/true);
  }

  void settle(const Rule& rule, Attempt made, bool was_concurrent) {
    const Rule* const control = last_passed_before(rule);
    if (made.failed_opening && !bad_start_ && was_concurrent) {
      // It may be slow under our load, or allow only one copy of itself.
      collect_idle_conversation();
      made = attempt(rule, run_context_);
    }
    if (made.failed_opening && made.finding_code.empty() && control && made.verdict.status == Status::fail) {
      // If what passed before fails now, the fault is not this rule's.
      if (!bad_start_) bad_start_ = reason_for_bad_start(attempt(*control, run_context_).verdict);
      if (bad_start_) made.verdict = gap(*bad_start_);
    }
    if (made.verdict.is_gap && !has_judged_any_)
      throw CannotRun(fmt::format("could not check {}: {}", run_context_.target.manifest.id, made.verdict.message));
    has_judged_any_ |= rule.needs != Needs::manifest;
    judge_.take(rule, std::move(made));
  }

  static std::optional<std::string> reason_for_bad_start(const Verdict& control) {
    if (control.status == Status::pass) return std::nullopt;
    return control.is_gap ? control.message : "a start that had worked failed later: " + control.message;
  }

  // The nearest rule on the way to this one that started a process and passed.
  [[nodiscard]] const Rule* last_passed_before(const Rule& rule) const {
    for (const Rule* each = run_context_.suite.find(rule.after); each; each = run_context_.suite.find(each->after)) {
      const Attempt* const made = judge_.attempt_of(*each);
      if (made && each->needs != Needs::manifest && made->verdict.status == Status::pass) return each;
    }
    return nullptr;
  }

  const RunContext& run_context_;
  const ProgressHandler& on_progress_;
  Selection selection_{run_context_.suite, run_context_.options};
  Judge judge_{run_context_, selection_};
  std::set<const Rule*> waiting_ = selection_.conversations();
  std::optional<std::string> bad_start_;  // Why the plugin no longer starts as it did.
  bool has_judged_any_ = false;
  std::mutex progress_mutex_;
  std::vector<std::string_view> running_;
  std::atomic<std::size_t> done_ = 0;
  std::size_t total_ = waiting_.size();
  const Rule* idle_rule_ = nullptr;
  std::future<Attempt> idle_attempt_;  // Last, so that its thread ends before the rest is gone.
};

}  // namespace

Report run_suite(const RunContext& run_context, const ProgressHandler& on_progress) {
  return Run(run_context, on_progress).report();
}

Report check(const Suite& suite, const Target& target, const CheckOptions& options,
             const ProgressHandler& on_progress) {
  const auto started = Clock::now();
  const RunContext run_context{target, suite, options, std::make_shared<const process::Guardian>()};
  Report report =
      suite.revisions.known.empty() ? run_suite(run_context, on_progress) : check_revisions(run_context, on_progress);
  report.time = Clock::now() - started;
  return report;
}

}  // namespace plugboard::conformance
