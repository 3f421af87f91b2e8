#include <fmt/core.h>

#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/conformance/rules/executa/waiting_invoke.hpp"

namespace plugboard::conformance::executa {
namespace {

constexpr std::string_view kBeforeAnswer = "reverse/overlap/before-answer";
constexpr std::string_view kSameWrite = "reverse/overlap/same-write";
constexpr std::string_view kAnswerBehind = "reverse/overlap/answer-behind-request";

// How long a plugin gets to react to a line, where it may also rightly wait for the next.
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

// A plugin that has its answer in a buffer may give up on it and answer the invoke all the same. What gives it away is
// that it rests for far longer than the call has ever taken, and moves as soon as another line comes.
bool rests_until_next_line(Probe& plugin, const WaitingInvoke& waiting) {
  const std::size_t asked = plugin.requests_received().size();
  const auto has_moved = [&] { return plugin.reply_so_far(waiting.id) || plugin.requests_received().size() > asked; };
  const Duration ample = 2 * kReactionTime + 3 * plugin.ledger().tools().at(waiting.tool).longest_call;
  if (plugin.happens_within(has_moved, ample) || plugin.is_busy()) return false;
  plugin.request(spec::kDescribe, "{}");
  return plugin.happens_within(has_moved, kReactionTime);
}

// Sends a second request while the plugin waits for the answer to a reverse call.
Verdict survives_overlap(Probe& plugin, Overlap overlap) {
  const WaitingInvoke waiting = start_waiting_invoke(plugin);
  ExecutaConversation& conversation = described(plugin);
  const wire::JsonView own_id = waiting.reverse_call->id;
  const std::string id = overlap != Overlap::same_id ? plugin.next_id()
                         : own_id.is_string()        ? own_id.string()
                                                     : std::string(own_id.raw());
  if (!plugin.protocol().id_number(wire::JsonView(id)))
    return skip("the ids of its reverse calls are no integers, so they never equal a host's");

  const bool may_invoke = !plugin.ledger().has(kUnknownToolAnswered);
  std::string request =
      plugin.frame(may_invoke ? wire::encode_request(id, spec::kInvoke,
                                                     conversation.invoke_params(unknown_tool_call(), kBareContext))
                              : wire::encode_request(id, spec::kDescribe, "{}"));
  std::string how = fmt::format("while its {} was open, it was sent another request{}",
                                describe(waiting.reverse_call->method), manner_of(overlap));
  try {
    if (overlap == Overlap::before_answer || overlap == Overlap::same_id) {
      plugin.write(std::exchange(request, ""));
      // One that serves a request at a time answers neither yet.
      plugin.happens_within([&] { return plugin.reply_so_far(id) || plugin.reply_so_far(waiting.id); },
                            std::min(plugin.options().timeout, kReactionTime));
      if (plugin.reply_so_far(waiting.id) && !plugin.reply_so_far(id)) how += ", and it ended the invoke on that line";
    }
    const std::string answer = plugin.frame(conversation.answer_to(plugin, *waiting.reverse_call));
    // It may answer an answer that it no longer expects.
    plugin.collect_strays();
    plugin.write(overlap == Overlap::behind_answer ? answer + request : request + answer);
    if (overlap == Overlap::ahead_of_answer && rests_until_next_line(plugin, waiting))
      return fail(how + "; then it took up that answer only when a further line came");
    plugin.reply_to(waiting.id, conversation.patience_for(waiting.tool));
    plugin.reply_to(id);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, how + "; then ");
    throw;
  }
  plugin.forgive_provoked_findings();
  return pass();
}

// More than the workers of a usual pool.
Verdict survives_many_waiting(Probe& plugin) {
  constexpr std::size_t kInvokes = 8;
  const SafeCall call = calls_that_call_back(plugin).front();
  ExecutaConversation& conversation = described(plugin);
  plugin.skip_ids(1'000'000);
  const auto started = Clock::now();
  conversation.make_call(plugin, call);
  const int patience = 1 + static_cast<int>(kInvokes * (Clock::now() - started) / plugin.options().timeout);
  std::vector<std::string> ids(kInvokes);
  for (std::string& id : ids) id = send_invoke(plugin, call);
  try {
    for (const std::string& id : ids) plugin.reply_to(id, patience);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, fmt::format("one call of {1} is answered, but with {0} of them at once ",
                                                      kInvokes, wire::quote(call.method)));
    throw;
  }
  return pass();
}

}  // namespace

common::Rules overlap_rules() {
  return {
      {.id = kBeforeAnswer,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "a request that comes while a reverse call is open is answered too",
       .usual_cause = "the handler reads stdin itself, and drops what is not its answer",
       .fix =
           R"(let one loop read stdin: a line with a "method" is a request, and any other wakes the call with its id)",
       .broken_by = "drops-requests-while-waiting",
       .after = kInvokeAnswered,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::before_answer); },
       .informed_by = {kUnknownToolAnswered},
       .causes = {{"ended the invoke on that line", "the handler takes the next line of stdin for its host's answer",
                   "takes-next-line"}}},
      {.id = kSameWrite,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "the answer to a reverse call, and a request behind it in the same write, are both seen",
       .usual_cause = "select() or a second reader waits on stdin, while the next line already lies in a buffer",
       .fix = "let one loop read stdin, and handle every whole line that it holds before it waits again",
       .broken_by = "drops-request-beside-answer",
       .after = kInvokeAnswered,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::behind_answer); },
       .follows_from = {kBeforeAnswer, "framing/joined-input"},
       .informed_by = {kUnknownToolAnswered}},
      {.id = kAnswerBehind,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "the answer to a reverse call is seen when it lies behind a request in the same write",
       .usual_cause = "select() waits on stdin, while the answer already lies in a buffer",
       .fix = "let one loop read stdin, and handle every whole line that it holds before it waits again",
       .broken_by = "holds-answer-behind-request",
       .after = kInvokeAnswered,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::ahead_of_answer); },
       .follows_from = {kBeforeAnswer, kSameWrite, "framing/joined-input"},
       .informed_by = {kUnknownToolAnswered},
       .causes = {{"only when a further line came",
                   "it waits for more input, as select() does, while the answer already lies in its buffer",
                   "holds-answer-behind-request"}}},
      {.id = "reverse/overlap/same-id",
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "a request is told from the answer to a reverse call that has the same id",
       .usual_cause = "a line is matched by its id alone, though each side numbers its own requests",
       .fix = R"(take a line for an answer only if it has no "method")",
       .broken_by = "confuses-ids",
       .after = kInvokeAnswered,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::same_id); },
       .follows_from = {kBeforeAnswer},
       .informed_by = {kUnknownToolAnswered}},
      {.id = "reverse/overlap/many-invokes",
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "each of 8 invokes that wait for their host at the same time is answered",
       .usual_cause = "the host's answers go through the same pool of workers as the invokes that wait for them",
       .fix = "handle an answer in the loop that reads stdin, not in a worker",
       .broken_by = "has-four-workers",
       .after = kInvokeAnswered,
       .check = survives_many_waiting,
       .follows_from = {kBeforeAnswer, kSameWrite, kAnswerBehind}},
  };
}

}  // namespace plugboard::conformance::executa
