#include "plugboard/conformance/generated/fuzz.hpp"

#include <algorithm>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "plugboard/conformance/dice.hpp"
#include "plugboard/conformance/rules/table.hpp"

namespace plugboard::conformance {
namespace {

using namespace std::chrono_literals;

constexpr int kUsualRuns = 100;
constexpr auto kUsualTime = 20s;
constexpr auto kShrinkingTime = 60s;
constexpr int kMostMoves = 60;

enum class Delivery { whole, split, joined_with_next, in_many_pieces };

// A move is read against the state that the conversation is in by then, so every list of moves is a legal one, and
// shrinking may drop any of them.
struct Move {
  std::uint32_t kind = 0;
  std::uint32_t seed = 0;
  std::uint32_t size = 0;
  std::uint32_t delivery = 0;
  std::uint32_t cut = 0;
  bool overlaps = false;  // The next is made before this one's answer is in.
};
using Plan = std::vector<Move>;

rc::Gen<std::uint32_t> below(std::uint32_t limit) {
  return rc::gen::resize(100, rc::gen::inRange<std::uint32_t>(0, limit));
}

rc::Gen<Plan> any_plan() {
  using namespace rc::gen;
  // Half of the cuts fall in or near a frame's header, where readers go wrong most.
  return container<Plan>(build<Move>(set(&Move::kind, below(720)), set(&Move::seed, below(1000)),
                                     set(&Move::size, inRange<std::uint32_t>(0, 64)), set(&Move::delivery, below(4)),
                                     set(&Move::cut, oneOf(below(8), below(400))), set(&Move::overlaps)));
}

class Performance {
 public:
  explicit Performance(Probe& plugin)
      : plugin_(plugin), patience_(plugin.options().exercise ? kTurnPatience : kAgentPatience) {}

  // The first move also says how the handshake is written.
  void play(const Plan& plan) {
    plugin_.deliver_with([this](std::string bytes) { deliver(std::move(bytes)); });
    if (!plan.empty()) move_ = plan.front();
    plugin_.open();
    auto& conversation = plugin_.conversation<Conversation>();
    conversation.warm_up(plugin_);
    may_join_ = conversation.allows_overlap();
    for (const Move& move : plan) {
      move_ = move;
      Dice dice(move.kind, move.seed, move.size);
      conversation.improvise(plugin_, dice);
      if (held_.empty() && !(move.overlaps && may_join_)) plugin_.await_all(patience_);
    }
    move_ = {};
    may_join_ = false;
    deliver("");
    plugin_.await_all(patience_);
    plugin_.take_leave();
    plugin_.finish();
  }

 private:
  void deliver(std::string bytes) {
    const auto delivery = static_cast<Delivery>(move_.delivery);
    if (delivery == Delivery::joined_with_next && may_join_) return static_cast<void>(held_ += bytes);
    std::vector<std::string> pieces;
    const std::size_t piece_size = delivery == Delivery::split ? 1 + move_.cut % std::max<std::size_t>(bytes.size(), 1)
                                                               : 1 + move_.cut + bytes.size() / 16;
    while (bytes.size() > piece_size &&
           (delivery == Delivery::in_many_pieces || (delivery == Delivery::split && pieces.empty()))) {
      pieces.push_back(bytes.substr(0, piece_size));
      bytes.erase(0, piece_size);
    }
    pieces.push_back(std::move(bytes));
    pieces.front().insert(0, std::exchange(held_, {}));
    if (!pieces.front().empty()) plugin_.write_pieces(pieces, patience_);
  }

  Probe& plugin_;
  int patience_;
  Move move_;
  std::string held_;
  bool may_join_ = false;
};

std::optional<FailedTrial> attempt(const Bench& bench, const Plan& plan) {
  return run_trial(bench, [&](Probe& plugin) { Performance(plugin).play(plan); });
}

}  // namespace

FuzzReport fuzz(const Target& target, const CheckOptions& options, const FuzzOptions& fuzz_options) {
  if (target.manifest_problem) throw CannotRun(*target.manifest_problem);
  const Bench bench{target, suite_for(*target.manifest.dialect), options, std::make_shared<const process::Guardian>()};
  // A silence costs a whole timeout, and shrinking meets dozens. What it finds is confirmed with the real one.
  CheckOptions hasty = options;
  const Bench shrinking_bench{target, bench.suite, hasty, bench.guardian, bench.ledger};

  FuzzReport report{options.seed, options.exercise};
  Plan smallest;
  Duration slowest_success = 50ms;
  auto deadline = fuzz_options.runs ? Clock::time_point::max() : Clock::now() + kUsualTime;
  std::exception_ptr cannot_run;  // RapidCheck would take it for a failure to shrink.
  const auto property = [&] {
    const Plan plan = *any_plan();
    const auto started = Clock::now();
    if (cannot_run || started > deadline) return true;
    try {
      auto failure = attempt(report.failure ? shrinking_bench : bench, plan);
      if (report.failure) {
        if (!failure || failure->rule != report.failure->rule) return true;
      } else {
        ++report.conversations;
        if (!failure) {
          slowest_success = std::max(slowest_success, Clock::now() - started);
          return true;
        }
        report.failure = std::move(failure);
        report.moves = report.moves_before_shrinking = plan.size();
        hasty.timeout = std::min(options.timeout, 2 * slowest_success);
        deadline = Clock::now() + kShrinkingTime;
      }
    } catch (const CannotRun&) {
      cannot_run = std::current_exception();
      return true;
    }
    smallest = plan;
    return false;
  };

  rc::detail::TestParams parameters;
  parameters.seed = static_cast<std::uint64_t>(options.seed);
  parameters.maxSuccess = fuzz_options.runs.value_or(kUsualRuns);
  parameters.maxSize = kMostMoves;
  rc::detail::TestListenerAdapter silent;
  rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent,
                            std::unordered_map<std::string, rc::detail::Reproduce>());
  if (cannot_run) std::rethrow_exception(cannot_run);
  if (!report.failure) return report;

  if (auto confirmed = attempt(bench, smallest)) {
    report.failure = std::move(confirmed);
    report.moves = smallest.size();
  }
  report.failure->transcript.seed = options.seed;
  return report;
}

}  // namespace plugboard::conformance
