#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/transcript/json_edit.hpp"

namespace plugboard::conformance::executa {
namespace {

using wire::JsonView;

constexpr std::string_view kReadsToolKey = "invoke/reads-tool-key";

Verdict answers_unknown_tool(Probe& plugin) {
  invoke(plugin, unknown_tool_call());
  plugin.call(spec::kDescribe, "{}");
  return pass();
}

Verdict unknown_tool_is_not_found(Probe& plugin) {
  const Message& reply = invoke(plugin, unknown_tool_call());
  return expect_answer(reply.is_error(wire::error_codes::kMethodNotFound), "the call of an unknown tool", reply);
}

// Its refusal shows which of two unknown names it looked for.
Verdict reads_tool_key(Probe& plugin) {
  const int patience = described(plugin).patience_for("");
  const Message& reply = plugin.call(
      spec::kInvoke, R"({"tool":"plugboard_right_key","name":"plugboard_wrong_key","arguments":{},"context":{}})",
      patience);
  const auto mentions = [&](std::string_view name) { return reply.payload.find(name) != std::string::npos; };
  if (!mentions("plugboard_wrong_key") || mentions("plugboard_right_key")) return pass();
  return fail("it looked for the tool in params.name, so no call from a host finds one",
              reply.evidence(reply.error["message"]));
}

Verdict answers_all(Probe& plugin) {
  plugin.require(kReadsToolKey);
  return common::make_allowed_calls(plugin);
}

// The error's code, or whether it says that it succeeded.
std::string_view outcome_of(const Message& reply) { return reply.error["code"].raw_or(reply.result["success"].raw()); }

using ContextMaker = std::function<std::string(const SafeCall&)>;

// Null unless the odd context, and only that, gives another answer each time. A tool with state, or one whose copies
// share a file, may differ once by chance.
const Message* differing_answer(Probe& plugin, const SafeCall& call, const ContextMaker& usual,
                                const ContextMaker& odd) {
  constexpr int kRounds = 3;
  const std::string_view outcome = outcome_of(invoke(plugin, call, usual(call)));
  const Message* reply = nullptr;
  for (int round = 0; round < kRounds; ++round) {
    const std::size_t asked_before = plugin.requests_received().size();
    reply = &invoke(plugin, call, odd(call));
    // One that calls back may need the invoke's id.
    if (outcome_of(*reply) == outcome || reply->result["success"].is_true() ||
        plugin.requests_received().size() > asked_before)
      return nullptr;
    if (outcome_of(invoke(plugin, call, usual(call))) != outcome) return nullptr;
  }
  return reply;
}

Verdict does_not_mind(Probe& plugin, const ContextMaker& usual, const ContextMaker& odd, std::string_view what) {
  std::vector<SafeCall> calls = one_call_of_each(plugin);
  if (!plugin.ledger().has(kUnknownToolAnswered)) calls.insert(calls.begin(), unknown_tool_call());
  if (calls.empty()) plugin.require(kUnknownToolAnswered);
  for (const SafeCall& call : calls) {
    if (const Message* const reply = differing_answer(plugin, call, usual, odd))
      return expect_answer(false, fmt::format("a call of {}, only {},", wire::quote(call.method), what), *reply);
  }
  return pass();
}

// Neither has credentials, which a tool may well need.
Verdict answers_without_context(Probe& plugin) {
  return does_not_mind(
      plugin, [](const SafeCall&) { return std::string(kBareContext); }, [](const SafeCall&) { return ""; },
      "when it had no context");
}

Verdict takes_unknown_keys(Probe& plugin) {
  const auto usual = [&](const SafeCall& call) { return described(plugin).full_context(plugin, call); };
  const auto odd = [&](const SafeCall& call) {
    return transcript::with_member(JsonView(usual(call)), "plugboard_unknown", "true");
  };
  return does_not_mind(plugin, usual, odd, "when its context had an unknown key");
}

}  // namespace

common::Rules invoke_rules() {
  return {
      {.id = kUnknownToolAnswered,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "the call of an unknown tool is answered, and the plugin goes on serving",
       .usual_cause = "the failed lookup throws",
       .fix = "answer with the error -32601",
       .broken_by = "ignores-unknown-tools",
       .after = kDescribeAnswered,
       .check = answers_unknown_tool},
      {.id = "invoke/unknown-tool/code",
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "an unknown tool gets the error -32601",
       .usual_cause = "it is treated as any other failure",
       .fix = "look the name up first, and answer -32601",
       .broken_by = "unknown-tool-as-failure",
       .after = kUnknownToolAnswered,
       .check = unknown_tool_is_not_found},
      {.id = kReadsToolKey,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "the tool's name is taken from params.tool",
       .cause = "it is taken from params.name, as in MCP",
       .fix = "read params.tool",
       .broken_by = "reads-name-key",
       .after = kUnknownToolAnswered,
       .check = reads_tool_key},
      {.id = "invoke/without-context",
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "an invoke with no context is served like any other",
       .usual_cause = "the handler reads params.context, which the CLI never sends",
       .fix = "treat a missing context, or one with no credentials, as an empty object",
       .broken_by = "needs-context",
       .after = kDescribeAnswered,
       .check = answers_without_context,
       .informed_by = {kUnknownToolAnswered, kInvokeAnswered}},
      {.id = "invoke/unknown-context-key",
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "a key in the context that the plugin does not know is ignored",
       .usual_cause = "the context is unpacked into a fixed structure, though hosts keep adding to it",
       .fix = "read only the keys that you need",
       .broken_by = "strict-context",
       .after = kDescribeAnswered,
       .check = takes_unknown_keys,
       .informed_by = {kUnknownToolAnswered, kInvokeAnswered}},
      {.id = kInvokeAnswered,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "each valid call is answered within its tool's timeout, and the plugin goes on serving",
       .usual_cause =
           "the handler throws past the dispatcher or in another thread, or blocks the loop that reads the answer "
           "to its reverse call",
       .fix = "answer every call, with an error if its handler fails, and keep reading stdin while a tool runs",
       .broken_by = "dies-in-handler",
       .after = kDescribeAnswered,
       .check = answers_all,
       .needs = Needs::calls_or_exercise,
       .informed_by = {kReadsToolKey, common::kUnknownMethodAnswered, kNonAsciiText, kNoOtherLineEnds}},
      {.id = findings::kListedToolMissing,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "each tool that describe lists can be called",
       .usual_cause = "the dispatcher has another name for it, or reads params.name in place of params.tool",
       .fix = "build the manifest and the dispatcher from one table, and look up params.tool in it",
       .broken_by = "lists-missing-tool",
       .after = kInvokeAnswered,
       .causes = {{signs::kMethodNotFound, "it has no handler for the method invoke", "has-no-invoke",
                   "handle the method invoke, and look up params.tool there"}}},
      {.id = findings::kSuccessFlag,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "each result of invoke has a boolean success",
       .usual_cause = "the handler's value is returned bare, and the host counts that as a failure",
       .fix = R"(answer {"success": true, "data": <the value>})",
       .broken_by = "no-success-flag",
       .after = kInvokeAnswered,
       .occasion = common::kToolResult,
       .causes = {{signs::kAbsent, "the handler's value is returned bare, and the host counts that as a failure",
                   "no-success-flag"}}},
      {.id = findings::kErrorInSuccess,
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "a failure is not reported inside a success",
       .usual_cause = R"(the handler returns {"error": ...}, and the dispatcher wraps whatever it returns)",
       .fix = R"(answer {"success": false, "error": "<why>"})",
       .broken_by = "error-inside-success",
       .after = kInvokeAnswered,
       .occasion = common::kToolResult},
      {.id = findings::kFailureText,
       .level = Level::should,
       .clause = "Invoke",
       .requirement = R"(a result with "success": false says why in the string error)",
       .usual_cause = "the reason is under another key, or is an object",
       .fix = R"(put a sentence for the model in "error")",
       .broken_by = "failure-without-text",
       .after = kInvokeAnswered,
       .occasion = common::kToolResult},
      {.id = findings::kException,
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "a valid call does not end in an exception",
       .cause = common::kToolThrows,
       .fix =
           R"(mend what the traceback points at; for a failure that you expect, answer {"success": false, "error": "<why>"})",
       .broken_by = "tool-throws",
       .after = kInvokeAnswered},
      {.id = findings::kBadFile,
       .level = Level::must,
       .clause = "File transport",
       .requirement = "a __file_transport pointer names a file that holds the whole response, with the same id",
       .usual_cause = "the file has only the result, is not yet flushed, or has been deleted by the plugin",
       .fix = "write the whole response and close the file, then send the pointer, and leave the file to the host",
       .broken_by = "dangling-pointer",
       .after = kInvokeAnswered,
       .occasion = common::kToolResult},
      {.id = findings::kLargeLine,
       .level = Level::should,
       .clause = "File transport",
       .requirement = "a response over 512 KiB goes by file, as older hosts drop a line over 2 MiB",
       .cause = "a large result is sent as it is",
       .fix = "write the response to a temporary file, and send {\"jsonrpc\", \"id\", \"__file_transport\": <path>}",
       .broken_by = "large-line",
       .after = kInvokeAnswered,
       .occasion = common::kToolResult},
  };
}

}  // namespace plugboard::conformance::executa
