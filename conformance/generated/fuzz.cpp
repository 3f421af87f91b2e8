#include "plugboard/conformance/generated/fuzz.hpp"

#include <algorithm>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "plugboard/conformance/plan.hpp"
#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/conformance/run/revisions.hpp"
#include "plugboard/conformance/run/untested.hpp"

namespace plugboard::conformance {
namespace {

using namespace std::chrono_literals;

constexpr int kUsualRuns = 100;
constexpr auto kUsualTime = 20s;
constexpr auto kShrinkingTime = 60s;
constexpr int kMostMoves = 60;

// Over the whole range from the first run on, where RapidCheck would start with small values.
rc::Gen<std::uint32_t> below(std::uint32_t limit) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint32_t>(0, limit));
}

rc::Gen<Plan> any_plan() {
  using namespace rc::gen;
  // Half of the cuts fall in or near a frame's header, where readers go wrong most.
  return container<Plan>(build<Move>(set(&Move::kind, below(Move::kKinds)), set(&Move::seed, below(Move::kSeeds)),
                                     set(&Move::size, inRange<std::uint32_t>(0, Move::kSizes)),
                                     set(&Move::delivery, below(Move::kDeliveries)),
                                     set(&Move::cut, oneOf(below(8), below(400))), set(&Move::overlaps)));
}

std::optional<FailedTrial> try_plan(const RunContext& run_context, const Plan& plan) {
  return run_trial(run_context, [&](Probe& plugin) {
    play_plan(plugin, plan);
    plugin.stop_politely();
    plugin.finish();
  });
}

}  // namespace

FuzzReport fuzz(const Target& target, const CheckOptions& options, const FuzzOptions& fuzz_options) {
  if (target.manifest_problem) throw CannotRun(*target.manifest_problem);
  const auto guardian = std::make_shared<const process::Guardian>();
  const Suite suite = suite_in_chosen_revision({target, suite_for(*target.manifest.dialect), options, guardian});
  const RunContext run_context{target, suite, options, guardian};
  // A silence costs a whole timeout, and shrinking meets dozens. What it finds is confirmed with the real one.
  CheckOptions shrinking_options = options;
  const RunContext shrinking_context{target, run_context.suite, shrinking_options, run_context.guardian,
                                     run_context.ledger};

  FuzzReport report{options.seed, options.exercise};
  Plan smallest;
  Duration slowest_success = 50ms;
  auto deadline = fuzz_options.runs ? Clock::time_point::max() : Clock::now() + kUsualTime;
  std::exception_ptr cannot_run;  // RapidCheck would take it for a failure to shrink.
  // False for the first plan that fails, and from then on for each that fails the same rule.
  const auto property = [&] {
    const Plan plan = *any_plan();
    const auto started = Clock::now();
    if (cannot_run || started > deadline) return true;
    if (fuzz_options.on_progress) fuzz_options.on_progress(report.conversations, report.failure.has_value());
    try {
      auto failure = try_plan(report.failure ? shrinking_context : run_context, plan);
      if (report.failure) {
        if (!failure || failure->rule != report.failure->rule) return true;
      } else {
        ++report.conversations;
        if (!failure) {
          slowest_success = std::max(slowest_success, Clock::now() - started);
          return true;
        }
        report.failure = std::move(failure);
        report.moves_before_shrinking = plan.size();
        report.moves = plan.size();
        shrinking_options.timeout = std::min(options.timeout, 2 * slowest_success);
        deadline = Clock::now() + kShrinkingTime;
      }
    } catch (const CannotRun&) {
      cannot_run = std::current_exception();
      return true;
    }
    smallest = plan;
    return false;
  };

  // The public rc::check takes a seed and counts only from RC_PARAMS, once for the process, and prints its result.
  rc::detail::TestParams parameters;
  parameters.seed = static_cast<std::uint64_t>(options.seed);
  parameters.maxSuccess = fuzz_options.runs.value_or(kUsualRuns);
  parameters.maxSize = kMostMoves;
  rc::detail::TestListenerAdapter silent;
  rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent,
                            std::unordered_map<std::string, rc::detail::Reproduce>());
  if (cannot_run) std::rethrow_exception(cannot_run);
  report.unused_replies = unused_reverse_replies(run_context);
  if (!report.failure) return report;

  if (auto confirmed = try_plan(run_context, smallest)) {
    report.failure = std::move(confirmed);
    report.moves = smallest.size();
  }
  report.failure->transcript.seed = options.seed;
  return report;
}

}  // namespace plugboard::conformance
