#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"

namespace plugboard::conformance::executa {
namespace {

constexpr std::string_view kRefusalEnds = "reverse/refusal-ends-invoke";

Verdict survives_refusal(Probe& plugin) {
  const std::vector<SafeCall> calls = common::calls_that_call_back(plugin);
  ExecutaConversation& conversation = described(plugin);
  conversation.refuses_reverse_calls = true;
  for (const SafeCall& call : calls) {
    try {
      conversation.make_call(plugin, call);
      plugin.call(spec::kDescribe, "{}");
    } catch (Interrupted& interrupted) {
      interrupted.verdict.message.insert(0, fmt::format("for {}, ", common::describe_call(call)));
      throw;
    }
  }
  return plugin.requests_received().empty() ? conversation.no_reverse_call(plugin) : pass();
}

Verdict exits_while_waiting(Probe& plugin) {
  for (const SafeCall& call : common::calls_that_call_back(plugin)) {
    const auto waiting = common::start_waiting(plugin, call);
    if (!waiting) continue;
    plugin.close_stdin();
    return expect(plugin.wait_for_exit(plugin.exit_patience()).has_value(),
                  fmt::format("with its {} unanswered, it was still running {:g} s after its stdin was closed",
                              describe(waiting->reverse_call->method), to_seconds(plugin.exit_patience())));
  }
  return described(plugin).no_reverse_call(plugin);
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
  };
}

}  // namespace plugboard::conformance::executa
