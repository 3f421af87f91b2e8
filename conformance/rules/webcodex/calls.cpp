#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/webcodex/conversation.hpp"
#include "plugboard/conformance/rules/webcodex/suite.hpp"

namespace plugboard::conformance::webcodex {
namespace {

Verdict keeps_not_a_number_out(Probe& plugin) {
  plugin.open();
  return common::refuses_not_a_number(
      plugin, plugin.conversation<WebCodexConversation>().tools(),
      [&](const SafeCall& call) { return plugin.request(spec::kCallTool, call_params(call)); });
}

Verdict strips_control_characters(Probe& plugin) {
  plugin.open();
  auto& conversation = plugin.conversation<WebCodexConversation>();
  std::vector<SafeCall> calls = common::good_calls_with(plugin, conversation.tools(), {"string"}, R"("a\u001b[0mb")");
  std::erase_if(calls, [&](const SafeCall& call) { return conversation.refusal_of(call).has_value(); });
  if (calls.empty()) return skip("no tool that has succeeded takes any text");
  plugin.provoke();
  for (const SafeCall& call : calls) {
    const Message& reply = conversation.make_call(plugin, call);
    for (const wire::JsonView item : reply.result["content"].elements()) {
      if (item["text"].string().find("a\x1b[0mb") == std::string::npos) continue;
      return fail(fmt::format("for {}, its text repeats the control character", common::describe_call(call)),
                  reply.evidence(item["text"]));
    }
  }
  plugin.discard_provoked_findings();
  return pass();
}

Verdict refuses_unknown_tool(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call(spec::kCallTool, call_params({std::string(common::kUnknownTool), "{}"}));
  return expect_answer(reply.is_error(wire::error_codes::kInvalidParams), "the call of an unknown tool", reply);
}

}  // namespace

common::Rules call_rules() {
  return {
      {.id = kCallAnswered,
       .level = Level::must,
       .clause = "Outcomes",
       .requirement = "each valid call is answered, and the plugin goes on serving",
       .usual_cause = "the handler throws past the dispatcher, exits, or never returns",
       .fix = R"(answer every call, also one that fails, with "isError": true, and go on reading)",
       .broken_by = "dies-in-handler",
       .after = kListAnswered,
       .check = common::make_allowed_calls,
       .needs = Needs::calls_or_exercise,
       .informed_by = {kNonAsciiText, kNoOtherLineEnds}},
      {.id = spec::findings::kResultShape,
       .level = Level::must,
       .clause = "Outcomes",
       .requirement =
           "a result has an array content, and besides only an object structuredContent and a boolean isError",
       .usual_cause = R"(it has MCP's _meta, "isError": null, or the handler's bare value)",
       .fix = R"(answer {"content": [{"type": "text", "text": "..."}]} and add nothing else)",
       .broken_by = "result-has-meta",
       .after = kCallAnswered,
       .occasion = common::kToolResult},
      {.id = spec::findings::kResultContent,
       .level = Level::must,
       .clause = "Outcomes",
       .requirement = R"(each content item is {type: "text", text}, with no control character but LF, CR and tab)",
       .usual_cause = "it is a number or an object, an image or a resource, or a command's output with colour codes",
       .fix = "turn every value into a string, and strip escape sequences from it",
       .broken_by = "coloured-text",
       .after = kCallAnswered,
       .occasion = common::kToolResult},
      {.id = "result/no-echoed-control-character",
       .level = Level::should,
       .clause = "Outcomes",
       .requirement = "a control character in an argument, which is legal there, stays out of the result's text",
       .usual_cause = "an argument is copied into the text as it is, and the Runner then retires the plugin",
       .fix = "strip or escape every control character but LF, CR and tab in a result's text",
       .broken_by = "repeats-text-as-it-is",
       .after = kCallAnswered,
       .check = strips_control_characters,
       .needs = Needs::made_up_calls,
       .follows_from = {spec::findings::kResultContent}},
      {.id = spec::findings::kResultLimits,
       .level = Level::must,
       .clause = "Outcomes",
       .requirement = "a result has at most 32 items and 512 KiB, and structuredContent is within the JSON limits",
       .usual_cause = "a listing or a file is returned whole",
       .fix = "return a page of it, and say that there is more",
       .broken_by = "too-many-items",
       .after = kCallAnswered,
       .occasion = common::kToolResult},
      {.id = spec::findings::kOutputSchema,
       .level = Level::must,
       .clause = "Outcomes",
       .requirement = "with an outputSchema, every result has matching structuredContent, error results too",
       .usual_cause = "the error path returns text alone, or the schema has fallen behind the code",
       .fix = "make the schema cover failures, and send structuredContent on every path",
       .broken_by = "breaks-output-schema",
       .after = kCallAnswered,
       .occasion = common::kToolResult},
      {.id = findings::kFailureAsError,
       .level = Level::should,
       .clause = "Outcomes",
       .requirement =
           "a tool's failure is a result with isError, since the text of a JSON-RPC error never reaches the caller",
       .usual_cause = "exceptions are turned into JSON-RPC errors",
       .fix = R"(answer {"content": [{"type": "text", "text": "<why>"}], "isError": true})",
       .broken_by = "fails-with-rpc-error",
       .after = kCallAnswered,
       .causes = {{signs::kToolThrew, common::kToolThrows, "tool-throws",
                   "mend what the traceback points at; for a failure that you expect, answer a result with isError"}}},
      {.id = findings::kEarlyLimits,
       .level = Level::info,
       .clause = "Outcomes",
       .requirement = "a result fits the early Runners too: 64 KiB a text, 128 KiB structured, 256 KiB in all",
       .usual_cause = "it is sized for the present limits",
       .fix = "return less at a time if older Runners matter",
       .broken_by = "large-text",
       .after = kCallAnswered,
       .occasion = common::kToolResult},
      {.id = "host-error/unknown-tool",
       .level = Level::should,
       .clause = "Outcomes",
       .requirement = "the call of an unknown tool gets the error -32602",
       .usual_cause = "the name is not looked up first, so the call fails as a tool would, or crashes the plugin",
       .fix = "look the name up first, and answer -32602",
       .broken_by = "unknown-tool-as-result",
       .after = kListAnswered,
       .check = refuses_unknown_tool},
      common::not_a_number_rule(kCallAnswered, keeps_not_a_number_out),
  };
}

}  // namespace plugboard::conformance::webcodex
