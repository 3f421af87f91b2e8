#include <fmt/core.h>

#include "plugboard/conformance/rules/common/calling_back.hpp"

namespace plugboard::conformance::common {
namespace {

constexpr std::string_view kBeforeAnswer = "reverse/overlap/before-answer";
constexpr std::string_view kSameWrite = "reverse/overlap/same-write";
constexpr std::string_view kAnswerBehind = "reverse/overlap/answer-behind-request";

// How long a plugin gets to react to a message, where it may also rightly wait for the next.
constexpr Duration kReactionTime = std::chrono::milliseconds(500);

enum class Overlap { before_answer, same_id, behind_answer, ahead_of_answer };

std::string_view manner_of(Overlap overlap) {
  switch (overlap) {
    case Overlap::same_id: return ", with the same id as that call";
    case Overlap::behind_answer: return ", behind the answer in one write";
    case Overlap::ahead_of_answer: return ", ahead of the answer in one write";
    default: return "";
  }
}

std::string unquoted(wire::JsonView id) { return id.is_string() ? id.string() : std::string(id.raw()); }

// A plugin that has its answer in a buffer may give up on it and answer the call all the same. What gives it away is
// that it rests for far longer than the call has ever taken, and moves as soon as another message comes.
bool rests_until_next_message(Probe& plugin, const WaitingCall& waiting, const SafeCall& other) {
  const std::size_t asked = plugin.requests_received().size();
  const auto has_moved = [&] { return plugin.reply_so_far(waiting.id) || plugin.requests_received().size() > asked; };
  const Duration ample = 2 * kReactionTime + 3 * plugin.ledger().tools().at(waiting.call.method).longest_call;
  if (plugin.happens_within(has_moved, ample) || plugin.is_busy()) return false;
  plugin.request(other.method, other.params);
  return plugin.happens_within(has_moved, kReactionTime);
}

// Sends a second request while the plugin waits for the answer to a reverse call.
Verdict survives_overlap_of(Probe& plugin, const WaitingCall& waiting, Overlap overlap) {
  auto& conversation = plugin.conversation<CallingBack>();
  const std::string id = overlap == Overlap::same_id ? unquoted(waiting.reverse_call->id) : plugin.next_id();
  if (!plugin.protocol().id_number(wire::JsonView(id)))
    throw Interrupted{skip("the ids of its reverse calls are no integers, so they never equal a host's")};

  const SafeCall other = conversation.request_beside(plugin, waiting.call);
  std::string request = plugin.frame(wire::encode_request(id, other.method, other.params));
  std::string how =
      fmt::format("while the {} of {} was open, it was sent another request{}", describe(waiting.reverse_call->method),
                  wire::quote(waiting.call.method), manner_of(overlap));
  bool has_ended_call = false;
  try {
    if (overlap == Overlap::before_answer || overlap == Overlap::same_id) {
      plugin.write(std::exchange(request, ""));
      // One that serves a request at a time answers neither yet.
      plugin.happens_within([&] { return plugin.reply_so_far(id) || plugin.reply_so_far(waiting.id); },
                            std::min(plugin.options().timeout, kReactionTime));
      has_ended_call = plugin.reply_so_far(waiting.id) && !plugin.reply_so_far(id);
      if (has_ended_call) how += ", and it ended the call on that message";
    }
    const std::string answer = plugin.frame(conversation.answer_to(plugin, *waiting.reverse_call));
    // It may answer an answer that it no longer expects.
    plugin.collect_strays();
    plugin.write(overlap == Overlap::behind_answer ? answer + request : request + answer);
    if (overlap == Overlap::ahead_of_answer && rests_until_next_message(plugin, waiting, other))
      return fail(how + "; then it took up that answer only when a further message came", std::nullopt,
                  {signs::kWaitsForNextMessage});
    plugin.reply_to(waiting.id, conversation.patience_for(waiting.call.method));
    plugin.reply_to(id, other.method == waiting.call.method ? conversation.patience_for(other.method) : 1);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, how + "; then ");
    if (has_ended_call) interrupted.verdict.signs.insert(signs::kRequestEndedCall);
    throw;
  }
  plugin.discard_provoked_findings();
  return pass();
}

// Each tool may wait for its host in a way of its own.
Verdict survives_overlap(Probe& plugin, Overlap overlap) {
  std::optional<Verdict> verdict;
  for (const SafeCall& call : calls_that_call_back(plugin)) {
    if (const auto waiting = start_waiting(plugin, call)) verdict = survives_overlap_of(plugin, *waiting, overlap);
    if (verdict && verdict->status != Status::pass) break;
  }
  return verdict ? *verdict : plugin.conversation<CallingBack>().no_reverse_call(plugin);
}

// More than the workers of a usual pool.
Verdict survives_many_waiting(Probe& plugin) {
  constexpr std::size_t kCalls = 8;
  const SafeCall call = calls_that_call_back(plugin).front();
  const Duration in_turn = kCalls * plugin.ledger().tools().at(call.method).longest_call;
  std::vector<std::string> ids(kCalls);
  for (std::string& id : ids) id = plugin.conversation<CallingBack>().send_call(plugin, call);
  try {
    for (const std::string& id : ids) plugin.reply_to(id, 1 + static_cast<int>(in_turn / plugin.options().timeout));
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(
        0, fmt::format("one call of {} is answered, but with {} of them at once ", wire::quote(call.method), kCalls));
    throw;
  }
  return pass();
}

}  // namespace

Rules overlap_rules(std::string_view after) {
  return {
      {.id = kBeforeAnswer,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "a request that comes while a reverse call is open is answered too",
       .usual_cause = "the handler reads stdin itself, and drops what is not its answer",
       .fix =
           R"(let one loop read stdin: a message with a "method" is a request, and any other wakes the call with its id)",
       .broken_by = "drops-requests-while-waiting",
       .after = after,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::before_answer); },
       .causes = {{signs::kRequestEndedCall, "the handler takes the next line or frame on stdin for its host's answer",
                   "takes-next-line"}}},
      {.id = kSameWrite,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "the answer to a reverse call, and a request behind it in the same write, are both seen",
       .usual_cause = "select() or a second reader waits on stdin, while the next message already lies in a buffer",
       .fix = "let one loop read stdin, and handle every whole message that it holds before it waits again",
       .broken_by = "drops-request-beside-answer",
       .after = after,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::behind_answer); },
       .follows_from = {kBeforeAnswer, kJoinedInput}},
      {.id = kAnswerBehind,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "the answer to a reverse call is seen when it lies behind a request in the same write",
       .usual_cause = "select() waits on stdin, while the answer already lies in a buffer",
       .fix = "let one loop read stdin, and handle every whole message that it holds before it waits again",
       .broken_by = "holds-answer-behind-request",
       .after = after,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::ahead_of_answer); },
       .follows_from = {kBeforeAnswer, kSameWrite, kJoinedInput},
       .causes = {{signs::kWaitsForNextMessage,
                   "it waits for more input, as select() does, while the answer already lies in its buffer",
                   "holds-answer-behind-request"}}},
      {.id = "reverse/overlap/same-id",
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "a request is told from the answer to a reverse call that has the same id",
       .usual_cause = "a message is matched by its id alone, though each side numbers its own requests",
       .fix = R"(take a message for an answer only if it has no "method")",
       .broken_by = "confuses-ids",
       .after = after,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::same_id); },
       .follows_from = {kBeforeAnswer}},
      {.id = "reverse/overlap/many-invokes",
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "each of 8 calls that wait for their host at the same time is answered",
       .usual_cause = "the host's answers go through the same pool of workers as the calls that wait for them",
       .fix = "handle an answer in the loop that reads stdin, not in a worker",
       .broken_by = "has-four-workers",
       .after = after,
       .check = survives_many_waiting,
       .follows_from = {kBeforeAnswer, kSameWrite, kAnswerBehind}},
  };
}

}  // namespace plugboard::conformance::common
