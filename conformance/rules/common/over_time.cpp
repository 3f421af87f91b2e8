#include <fmt/core.h>

#include "plugboard/conformance/plan.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"

namespace plugboard::conformance::common {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kNoBusyLoop = "idle/no-busy-loop";
constexpr std::string_view kIdleServes = "idle/keeps-serving";

void leave_alone(Probe& plugin, Duration time) {
  plugin.happens_within([] { return false; }, time);
}

// It counts whether the plugin wants a processor, not how much it gets, so the machine's load makes no difference.
bool stays_busy(Probe& plugin, Duration time) {
  constexpr auto kBetweenLooks = 50ms;
  std::int64_t rests = 0;
  for (std::int64_t looks = 0; looks < time / kBetweenLooks; ++looks) {
    if (!plugin.is_busy()) ++rests;
    if (rests > 1 + looks / 10) return false;
    leave_alone(plugin, kBetweenLooks);
  }
  return true;
}

// A failure here is another rule's to report. Whatever still runs can be watched.
void prepare(Probe& plugin, const std::function<void()>& steps) {
  plugin.open();
  try {
    steps();
  } catch (const Interrupted&) {
    if (plugin.wait_for_exit({})) throw Interrupted{gap("it exits before it can be left idle")};
  }
}

Verdict still_serves(Probe& plugin, Clock::time_point left_at) {
  plugin.check_unbroken();
  const std::string after = fmt::format("after {:.2f} s alone (--idle), ", to_seconds(Clock::now() - left_at));
  if (const auto status = plugin.wait_for_exit({})) return plugin.breakdown(after + "it " + status->describe());
  try {
    plugin.round_trip();
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, after);
    throw;
  }
  return pass();
}

Verdict serves_after_idling(Probe& plugin) {
  prepare(plugin, [&] { plugin.conversation<Conversation>().get_ready_for_work(plugin); });
  const auto left_at = Clock::now();
  const Duration idle = plugin.options().idle;
  leave_alone(plugin, idle);
  const Duration watched = std::max<Duration>(idle, 1s);
  if (stays_busy(plugin, watched)) {
    plugin.record(
        {{kNoBusyLoop, fmt::format("after {:g} s with nothing to do, it used a processor throughout the next {:g} s",
                                   to_seconds(idle), to_seconds(watched))},
         {}});
  }
  return still_serves(plugin, left_at);
}

// A call may leave work running, so a busy processor is no fault here.
Verdict serves_after_calls(Probe& plugin) {
  if (plugin.options().idle == Duration::zero()) return skip("--idle is 0");
  std::vector<SafeCall> calls;
  for (const auto& [name, tool] : plugin.ledger().tools()) {
    if (tool.good_call && !tool.is_broken) calls.push_back(*tool.good_call);
  }
  if (calls.empty()) return skip("no call has succeeded");
  prepare(plugin, [&] {
    for (const SafeCall& call : calls) plugin.conversation<Conversation>().make_call(plugin, call);
  });
  const auto left_at = Clock::now();
  leave_alone(plugin, plugin.options().idle);
  return still_serves(plugin, left_at);
}

Verdict survives_generated_moves(Probe& plugin) {
  constexpr std::size_t kMoves = 30;
  try {
    play_plan(plugin, plan_from_seed(plugin.options().seed, kMoves));
  } catch (Interrupted& interrupted) {
    if (const Message* const open = plugin.oldest_unanswered(); open && interrupted.verdict.ending != Ending::none)
      interrupted.verdict.message += "; the oldest open request is " + wire::printable(open->payload, 300);
    throw;
  }
  return pass();
}

}  // namespace

Rules rules_over_time(const Milestones& after) {
  return {
      {.id = kIdleServes,
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "the plugin still runs, and serves, after it has been left alone",
       .usual_cause = "a timer ends the process or its reading loop when no request has come for a while",
       .fix = "stay until stdin closes or the host says so; a host may be silent for hours",
       .broken_by = "exits-when-idle",
       .after = after.answers_idle,
       .check = serves_after_idling,
       .needs = Needs::idle_time},
      {.id = kIdleAfterCalls,
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "the plugin still runs, and serves, when it has been left alone after a call of each tool",
       .usual_cause = "a timer or a background task that a call has started fails, or ends the process",
       .fix = "catch the errors of work that outlives its call, and stay until stdin closes or the host says so",
       .broken_by = "exits-after-a-call",
       .after = kCallsAnswered,
       .check = serves_after_calls,
       .follows_from = {kIdleServes}},
      {.id = kNoBusyLoop,
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "an idle plugin leaves the processor alone",
       .usual_cause = "a loop polls for input, or for work, without blocking",
       .fix = "wait in a blocking read, or in the event loop",
       .broken_by = "spins",
       .after = kIdleServes},
      {.id = "generated/short-run",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "every request of a short legal conversation, in random order and with random cuts, is answered",
       .usual_cause = "state that one request leaves behind trips up a later one",
       .fix = "run `plugboard-check fuzz --exercise`, which shrinks such a conversation to the moves that matter",
       .broken_by = "dies-after-eight-messages",
       .after = after.is_open,
       .check = survives_generated_moves,
       .needs = Needs::generated_moves},
  };
}

}  // namespace plugboard::conformance::common
