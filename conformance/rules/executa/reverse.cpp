#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"

namespace plugboard::conformance::executa {
namespace {

using ReverseCalls = ExecutaConversation::ReverseCalls;

constexpr std::string_view kRefusalEnds = "reverse/refusal-ends-invoke";
constexpr std::string_view kBeforeAnswer = "reverse/overlap/before-answer";

Verdict no_reverse_call() { return skip("none of the allowed calls makes a reverse call"); }

// One call of each tool that has made a reverse call. Throws a skip if there is none.
std::vector<SafeCall> calls_that_call_back(Probe& plugin) {
  std::vector<SafeCall> calls;
  for (const auto& [name, tool] : plugin.ledger().tools()) {
    if (tool.calling_back && !tool.is_broken) calls.push_back(*tool.calling_back);
  }
  if (calls.empty()) throw Interrupted{no_reverse_call()};
  return calls;
}

std::string send_invoke(Probe& plugin, const SafeCall& call) {
  ExecutaConversation& conversation = described(plugin);
  return plugin.request(spec::kInvoke, conversation.invoke_params(call, conversation.full_context(plugin, call)));
}

Verdict survives_refusal(Probe& plugin) {
  const std::vector<SafeCall> calls = calls_that_call_back(plugin);
  ExecutaConversation& conversation = described(plugin);
  conversation.reverse_calls = ReverseCalls::refused;
  for (const SafeCall& call : calls) {
    try {
      conversation.make_call(plugin, call);
      plugin.call(spec::kDescribe, "{}");
    } catch (Interrupted& interrupted) {
      interrupted.verdict.message.insert(0, fmt::format("for {}, ", common::describe_call(call)));
      throw;
    }
  }
  return plugin.requests_received().empty() ? no_reverse_call() : pass();
}

struct WaitingInvoke {
  std::string id;
  int patience;
  const Message* reverse_call;  // Unanswered. Later ones are served.
};

WaitingInvoke start_waiting_invoke(Probe& plugin) {
  const std::vector<SafeCall> calls = calls_that_call_back(plugin);
  ExecutaConversation& conversation = described(plugin);
  // So that the invoke's id is none that the plugin may give to its own call.
  plugin.skip_ids(1'000'000);
  for (const SafeCall& call : calls) {
    const std::size_t asked = plugin.requests_received().size();
    conversation.reverse_calls = ReverseCalls::next_left_open;
    const std::string id = send_invoke(plugin, call);
    const int patience = conversation.patience_for(call.method);
    plugin.wait_until([&] { return plugin.reply_so_far(id) || plugin.requests_received().size() > asked; },
                      "answering invoke", patience);
    if (plugin.requests_received().size() > asked) return {id, patience, plugin.requests_received()[asked]};
  }
  throw Interrupted{no_reverse_call()};
}

Verdict exits_while_waiting(Probe& plugin) {
  const WaitingInvoke waiting = start_waiting_invoke(plugin);
  plugin.close_stdin();
  return expect(plugin.wait_for_exit(plugin.exit_patience()).has_value(),
                fmt::format("with its {} unanswered, it was still running {:g} s after its stdin was closed",
                            describe(waiting.reverse_call->method), to_seconds(plugin.exit_patience())));
}

enum class Overlap { before_answer, same_write, same_id };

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
  const std::string request =
      plugin.frame(may_invoke ? wire::encode_request(id, spec::kInvoke,
                                                     conversation.invoke_params(unknown_tool_call(), kBareContext))
                              : wire::encode_request(id, spec::kDescribe, "{}"));
  std::string how =
      fmt::format("while its {} was open, it was sent another request{}", describe(waiting.reverse_call->method),
                  overlap == Overlap::same_id      ? ", with the same id as that call"
                  : overlap == Overlap::same_write ? ", in one write with the answer"
                                                   : "");
  try {
    if (overlap != Overlap::same_write) {
      plugin.write(request);
      // One that serves a request at a time answers neither yet.
      plugin.happens_within([&] { return plugin.reply_so_far(id) || plugin.reply_so_far(waiting.id); },
                            std::min<Duration>(plugin.options().timeout, std::chrono::milliseconds(500)));
      if (plugin.reply_so_far(waiting.id) && !plugin.reply_so_far(id)) how += ", and it ended the invoke on that line";
    }
    const std::string answer = plugin.frame(conversation.answer_to(plugin, *waiting.reverse_call));
    // It may answer an answer that it no longer expects.
    plugin.collect_strays();
    plugin.write(overlap == Overlap::same_write ? answer + request : answer);
    plugin.reply_to(waiting.id, waiting.patience);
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
    interrupted.verdict.message.insert(0, fmt::format("with {} overlapping calls of {}, which answers one alone, ",
                                                      kInvokes, wire::quote(call.method)));
    throw;
  }
  return pass();
}

}  // namespace

common::Rules reverse_rules() {
  return {
      {.id = findings::kNotNegotiated,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "reverse calls come only from a plugin that has answered initialize with version 2.0",
       .usual_cause = "there is no handler for initialize, so the host serves none of them",
       .fix = R"(answer initialize with "protocolVersion": "2.0" and the capabilities that you use)",
       .broken_by = "calls-back-as-v1",
       .after = kInvokeAnswered,
       .occasion = kReverseCall},
      {.id = findings::kUnknownReverse,
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "each reverse call is one that hosts have",
       .usual_cause = "it has an obsolete name, such as storage/kv_get",
       .fix = "use the present name, such as storage/get",
       .broken_by = "obsolete-reverse-call",
       .after = kInvokeAnswered,
       .occasion = kReverseCall},
      {.id = findings::kUndeclared,
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "the answer to initialize names the capability of each reverse call",
       .usual_cause = "it was left out, and the host may then refuse the call or leave it waiting",
       .fix = R"(name it under both "capabilities" and "client_capabilities")",
       .broken_by = "undeclared-capability",
       .after = kInvokeAnswered,
       .occasion = kReverseCall},
      {.id = findings::kUntagged,
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "a reverse call has the context.invoke_id of its invoke",
       .usual_cause = "it is not passed on, so with two invokes open the host cannot tell whose call it is",
       .fix = "copy params.context.invoke_id into the params.context of each reverse call",
       .broken_by = "untagged-reverse-call",
       .after = kInvokeAnswered,
       .occasion = kReverseCall},
      {.id = kRefusalEnds,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "an invoke whose reverse call is refused is still answered",
       .usual_cause = "only a result wakes the waiting handler",
       .fix = "wake it for an error too, and end the invoke with a failure",
       .broken_by = "hangs-on-refusal",
       .after = kInvokeAnswered,
       .check = survives_refusal},
      {.id = "reverse/exits-while-waiting",
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "the plugin exits at the end of input even with a reverse call open",
       .usual_cause = "it waits for its workers, and one waits for an answer that can no longer come",
       .fix = "fail all open reverse calls when stdin closes",
       .broken_by = "outlives-reverse-call",
       .after = kInvokeAnswered,
       .check = exits_while_waiting},
      {.id = findings::kReverseParams,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "a reverse call has the params that its method requires, each of the right kind",
       .usual_cause = "a member has the name or the shape that another API gives it",
       .fix = "correct the member named",
       .broken_by = "misnames-reverse-param",
       .after = kInvokeAnswered,
       .occasion = kReverseCall},
      {.id = findings::kUndeclaredScope,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "storage is used only in the scope tool, and in user if the manifest declares that",
       .usual_cause = "the official CLI serves every scope, so only the real host refuses it",
       .fix = R"(use "scope": "tool", or add "storage": {"scopes": {"user": "rw"}} to the manifest)",
       .broken_by = "undeclared-scope",
       .after = kInvokeAnswered,
       .occasion = kStorageCall},
      {.id = findings::kAppScope,
       .level = Level::info,
       .clause = "Reverse calls",
       .requirement = "storage is not used in the scope app, which works only in a call that comes from an App",
       .usual_cause = "it is the default of the official SDKs",
       .fix = R"(if the tool is also called from chat, pass "scope": "tool")",
       .broken_by = "app-scope",
       .after = kInvokeAnswered,
       .occasion = kStorageCall},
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
      {.id = "reverse/overlap/same-write",
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "the answer to a reverse call, and a request in the same write, are both seen",
       .usual_cause = "select() or a second reader waits on stdin, while the next line already lies in a buffer",
       .fix = "let one loop read stdin, and handle every whole line that it holds before it waits again",
       .broken_by = "drops-request-beside-answer",
       .after = kInvokeAnswered,
       .check = [](Probe& plugin) { return survives_overlap(plugin, Overlap::same_write); },
       .follows_from = {kBeforeAnswer, "framing/joined-input"},
       .informed_by = {kUnknownToolAnswered}},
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
       .follows_from = {kBeforeAnswer, "reverse/overlap/same-write"}},
  };
}

}  // namespace plugboard::conformance::executa
