#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/schema/validator.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

constexpr std::string_view kInputValidated = "tools/input/validated";

// `arguments` with another value for one of them, or without it if `value` is empty.
std::string with_argument(JsonView arguments, const std::string& name, std::string_view value) {
  wire::ObjectWriter object;
  for (const auto& [key, other] : arguments.members())
    object.json(key.string(), key.equals(name) ? value : other.raw());
  return object.finish();
}

// Calls that have succeeded, each spoilt in one way that the schema forbids, and that no lenient parser would mend.
std::vector<SafeCall> calls_with_wrong_arguments(Probe& server) {
  constexpr std::size_t kMostForATool = 4;
  const std::vector<SafeCall> good_calls = quick_good_calls(server);
  std::vector<SafeCall> wrong_calls;
  for (const JsonView tool : opened(server).tools(server).elements()) {
    const auto good = std::ranges::find(good_calls, tool["name"].string(), &SafeCall::method);
    if (good == good_calls.end()) continue;
    const JsonView sound(good->params);
    const JsonView schema = tool["inputSchema"];
    const schema::Validator validator(schema);
    std::vector<std::string> spoilt;
    for (const JsonView required : schema["required"].elements()) {
      const std::string name = required.string();
      const JsonView value = sound[name];
      // One with a default is optional in all but name.
      if (!schema["properties"][name]["default"].present()) spoilt.push_back(with_argument(sound, name, ""));
      if (value.is_number()) spoilt.push_back(with_argument(sound, name, R"("seven")"));
      if (value.is_array() || value.is_object()) spoilt.push_back(with_argument(sound, name, "7"));
    }
    std::erase_if(spoilt, [&](const std::string& arguments) {
      return !validator.check(JsonView(arguments), "arguments", std::chrono::seconds(1)).is_mismatch();
    });
    spoilt.resize(std::min(spoilt.size(), kMostForATool));
    for (std::string& arguments : spoilt) wrong_calls.push_back({good->method, std::move(arguments)});
  }
  if (wrong_calls.empty()) throw Interrupted{skip("no tool that has succeeded requires an argument")};
  return wrong_calls;
}

Verdict judge_wrong_calls(Probe& server, const std::function<bool(const Message&)>& is_right) {
  const std::vector<SafeCall> calls = calls_with_wrong_arguments(server);
  server.provoke();
  for (const SafeCall& call : calls) {
    const std::string what = common::describe_call(call) + ", which breaks its schema,";
    try {
      const Message& reply = opened(server).make_call(server, call);
      server.discard_provoked_findings();
      if (!is_right(reply))
        return about(reply, fail(fmt::format("it answered {} with {}", what, reply.describe_answer())));
    } catch (Interrupted& interrupted) {
      interrupted.verdict.message.insert(0, fmt::format("for {} ", what));
      throw;
    }
  }
  return pass();
}

Verdict validates_input(Probe& server) {
  return judge_wrong_calls(server, [&](const Message& reply) { return !opened(server).has_succeeded(reply); });
}

Verdict tells_model_of_wrong_input(Probe& server) {
  return judge_wrong_calls(server, [](const Message& reply) { return reply.result.present(); });
}

const Message& call_unknown_tool(Probe& server) {
  const std::string id = opened(server).send_call(server, {std::string(common::kUnknownTool), "{}"});
  server.provoke();
  try {
    return server.reply_to(id);
  } catch (const Interrupted& interrupted) {
    if (!interrupted.finding) server.ledger().note(kStopsAtUnknownTool);
    throw;
  }
}

Verdict refuses_unknown_tool(Probe& server) {
  const Message& reply = call_unknown_tool(server);
  server.discard_provoked_findings();
  Verdict verdict =
      expect_answer(reply.is_error(wire::error_codes::kInvalidParams), "the call of an unknown tool", reply);
  if (is_tool_error(reply)) verdict.signs.insert(signs::kToolError);
  return verdict;
}

Verdict refuses_nameless_call(Probe& server) {
  server.open();
  server.provoke();
  const Message& reply = server.call(spec::kCallTool, "{}");
  server.discard_provoked_findings();
  return expect_answer(reply.error.present() || is_tool_error(reply), "tools/call with no name", reply);
}

}  // namespace

std::vector<SafeCall> quick_good_calls(const Probe& server) {
  std::vector<SafeCall> calls;
  for (const auto& [name, tool] : server.ledger().tools()) {
    if (tool.has_quick_good_call()) calls.push_back(*tool.good_call);
  }
  return calls;
}

std::vector<SafeCall> quick_first_calls(Probe& server) {
  std::vector<SafeCall> calls;
  for (SafeCall& call : opened(server).allowed_calls(server)) {
    const ToolRecord tool = server.ledger().tools().at(call.method);
    const bool is_taken = std::ranges::count(calls, call.method, &SafeCall::method) > 0;
    const bool is_quick = tool.longest_call < kQuickCallTime;
    if (!is_taken && !tool.is_broken && is_quick) calls.push_back(std::move(call));
  }
  return calls;
}

common::Rules call_rules() {
  return common::under(
      "Calls",
      {{.id = kCallAnswered,
        .level = Level::must,
        .requirement = "each valid call is answered, and the server goes on serving",
        .usual_cause = "the handler exits, never returns, or starts a child that reads stdin",
        .fix =
            R"(answer every call, also one that fails, with "isError": true (TypeScript: await each promise; Python: pass )"
            "stdin=subprocess.DEVNULL to children)",
        .broken_by = "dies-in-handler",
        .after = kToolsListed,
        .check = common::make_allowed_calls,
        .needs = Needs::calls_or_exercise,
        .informed_by = {kNonAsciiText, kNoOtherLineEnds},
        .in_each_revision = true},
       {.id = findings::kFailureAsError,
        .level = Level::should,
        .requirement = "a tool's failure is a result with isError, which a model gets to read",
        .usual_cause = "exceptions are turned into JSON-RPC errors",
        .fix =
            R"(answer {"content": [{"type": "text", "text": "<why>"}], "isError": true} (TypeScript's McpServer and Python's FastMCP )"
            "do that with what a handler throws)",
        .broken_by = "fails-with-rpc-error",
        .after = kCallAnswered,
        .causes = {{signs::kToolThrew, common::kToolThrows, "tool-throws",
                    "mend what the traceback points at; for a failure that you expect, answer a result with isError"}}},
       {.id = kUnknownToolRefused,
        .level = Level::should,
        .requirement = "the call of an unknown tool gets the error -32602",
        .usual_cause = "all failures share one code",
        .fix = "look the name up first, and answer -32602",
        .broken_by = "unknown-tool-as-method",
        .after = kToolsListed,
        .check = refuses_unknown_tool,
        .causes = {{signs::kToolError, "it is reported as a tool's failure, as in version 1 of both official SDKs",
                    "unknown-tool-as-result",
                    "answer -32602, as version 2 of the TypeScript SDK does; clients put up with either"}}},
       {.id = "tools/call/no-name",
        .level = Level::should,
        .requirement = "a call that names no tool is refused",
        .usual_cause = "the name is read without a check",
        .fix = "answer -32602 (both official SDKs refuse it for you)",
        .broken_by = "needs-a-name",
        .after = kToolsListed,
        .check = refuses_nameless_call},
       {.id = kInputValidated,
        .level = Level::must,
        .requirement =
            "a call that lacks a required argument, or has one of the wrong type, is answered and does not succeed",
        .usual_cause = "the schema is only listed, and nothing holds the arguments to it",
        .fix = "check them first, since a model makes them up (TypeScript: registerTool with a Zod schema; Python: "
               "@mcp.tool() on a typed function); if one is optional, take it out of required",
        .broken_by = "trusts-arguments",
        .after = kCallAnswered,
        .check = validates_input,
        .needs = Needs::made_up_calls},
       {.id = "tools/input/refused-as-result",
        .level = Level::should,
        .requirement = "arguments that break the schema get a result with isError, so that the model can correct them",
        .usual_cause = "they get the error -32602, as was right before 2025-11-25",
        .fix =
            R"(answer with "isError": true, and say which argument is wrong (TypeScript and Python: upgrade the SDK))",
        .broken_by = "refuses-arguments-as-error",
        .after = kInputValidated,
        .check = tells_model_of_wrong_input,
        .needs = Needs::made_up_calls,
        .revisions = {.since = spec::revisions::kLastLegacy}},
       {.id = findings::kOutputSchema,
        .level = Level::must,
        .requirement = "a tool with an outputSchema gives structuredContent that fits it, unless it fails",
        .usual_cause = "the schema has fallen behind the code",
        .fix = "make the two agree, since clients refuse the result (TypeScript: outputSchema in registerTool; Python: "
               "the return type)",
        .broken_by = "breaks-output-schema",
        .after = kCallAnswered,
        .occasion = occasions::kTypedResult,
        .causes = {{signs::kAbsent, "the handler returns only content", "omits-structured-content",
                    "return structuredContent beside it, or take the outputSchema away"}},
        .revisions = {.since = spec::revisions::kWithStructuredOutput}},
       {.id = findings::kOutputAsText,
        .level = Level::should,
        .requirement = "structuredContent is repeated in a text block, which is all that OpenCode and older clients "
                       "show the model",
        .usual_cause = "the text is only a summary, or the content is empty",
        .fix =
            R"(add {"type": "text", "text": <the data as JSON>} (TypeScript: JSON.stringify; Python: return the value itself))",
        .broken_by = "data-without-text",
        .after = kCallAnswered,
        .occasion = occasions::kStructuredResult}});
}

}  // namespace plugboard::conformance::mcp
