#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::executa {
namespace {

using wire::JsonView;
using ReverseCalls = ExecutaConversation::ReverseCalls;

constexpr std::string_view kUnknownToolAnswered = "invoke/unknown-tool/answered";
constexpr std::string_view kReadsToolKey = "invoke/reads-tool-key";
constexpr std::string_view kInvokeAnswered = "invoke/answered";
constexpr std::string_view kRefusalEnds = "reverse/refusal-ends-invoke";
constexpr std::string_view kMissingAnswered = "invoke/missing-argument/answered";

ExecutaConversation& open(Probe& plugin) {
  plugin.open();
  return plugin.conversation<ExecutaConversation>();
}

std::vector<SafeCall> allowed_calls(Probe& plugin) {
  return common::allowed_calls(plugin.options(), JsonView(open(plugin).catalogue().json));
}

const Message& invoke(Probe& plugin, const SafeCall& call, std::string_view context = kUsualContext) {
  ExecutaConversation& conversation = open(plugin);
  conversation.has_refused = false;
  try {
    const bool is_real = conversation.catalogue().tools.contains(call.method);
    return plugin.reply_to(conversation.invoke(plugin, call, context),
                           is_real ? conversation.patience_for(call.method) : 1);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(
        0, fmt::format("for the tool {} with {}, ", wire::quote(call.method), wire::printable(call.params, 100)));
    if (conversation.has_refused && !interrupted.finding)
      plugin.record({interrupted.finding.emplace(wire::Finding{kRefusalEnds, interrupted.verdict.message}), {}});
    throw;
  }
}

const Message& invoke_unknown_tool(Probe& plugin, std::string_view context = kUsualContext) {
  return invoke(plugin, {std::string(common::kUnknownTool), "{}"}, context);
}

Verdict answers_unknown_tool(Probe& plugin) {
  invoke_unknown_tool(plugin);
  plugin.call(spec::kDescribe, "{}");
  return pass();
}

Verdict unknown_tool_is_not_found(Probe& plugin) {
  const Message& reply = invoke_unknown_tool(plugin);
  return expect_answer(reply.is_error(wire::error_codes::kMethodNotFound), "the call of an unknown tool", reply);
}

// Its refusal shows which of two unknown names it looked for.
Verdict reads_tool_key(Probe& plugin) {
  plugin.open();
  const Message& reply =
      plugin.call(spec::kInvoke, R"({"tool":"plugboard_right_key","name":"plugboard_wrong_key","arguments":{}})");
  const auto mentions = [&](std::string_view name) { return reply.payload.find(name) != std::string::npos; };
  if (!mentions("plugboard_wrong_key") || mentions("plugboard_right_key")) return pass();
  return fail("it looked for the tool in params.name, so no call from a host finds one",
              reply.evidence(reply.error["message"]));
}

Verdict keeps_secrets_out_of_log(Probe& plugin) {
  constexpr std::string_view kSecret = "plugboard-canary-5f2a9c";
  const ExecutaConversation& conversation = open(plugin);
  const std::vector<std::string>& names = conversation.catalogue().credentials;
  if (names.empty() && !conversation.is_v2()) return skip("the plugin gets no credentials and no tokens");
  wire::ObjectWriter credentials;
  for (const std::string& name : names) credentials.string(name, kSecret);
  const std::string context = wire::ObjectWriter()
                                  .json("credentials", credentials.finish())
                                  .json("storage_token", conversation.is_v2() ? wire::json_string(kSecret) : "")
                                  .finish();
  plugin.watch_log_for(std::string(kSecret), {"credentials/not-logged", "a secret from the context of an invoke appeared on its stderr, which the host keeps"});
  invoke_unknown_tool(plugin, context);
  plugin.finish();
  return pass();
}

Verdict answers_all(Probe& plugin, std::string_view context) {
  for (const SafeCall& call : allowed_calls(plugin)) invoke(plugin, call, context);
  plugin.call(spec::kDescribe, "{}");
  return pass();
}

// The error's code, or whether it says that it succeeded.
std::string_view gist_of(const Message& reply) { return reply.error["code"].raw_or(reply.result["success"].raw()); }

// A tool with state may answer a second call differently, so the usual context is tried both before and after.
Verdict does_not_mind(Probe& plugin, std::string_view context, std::string_view what) {
  std::vector<SafeCall> calls = allowed_calls(plugin);
  calls.insert(calls.begin(), {std::string(common::kUnknownTool), "{}"});
  for (const SafeCall& call : calls) {
    const Message* usual = nullptr;
    try {
      usual = &invoke(plugin, call);
    } catch (const Interrupted&) {
      return skip("a tool does not answer even with the usual context");
    }
    const Message& reply = invoke(plugin, call, context);
    // One that calls back may need the invoke's id.
    if (gist_of(reply) == gist_of(*usual) || reply.result["success"].is_true() || !plugin.requests_received().empty())
      continue;
    if (gist_of(invoke(plugin, call)) == gist_of(*usual))
      return expect_answer(false, fmt::format("a call of {}, only {},", wire::quote(call.method), what), reply);
  }
  return pass();
}

Verdict answers_without_context(Probe& plugin) { return does_not_mind(plugin, "", "when it had no context"); }

Verdict takes_unknown_keys(Probe& plugin) {
  return does_not_mind(plugin, R"({"invoke_id":"0123456789abcdef0123456789abcdef","plugboard_unknown":true})",
                       "when its context had an unknown key");
}

// Calls each tool that needs an argument with none.
std::vector<const Message*> invoke_bare(Probe& plugin) {
  std::vector<const Message*> replies;
  for (const JsonView tool : JsonView(open(plugin).catalogue().json).elements()) {
    if (!tool["inputSchema"]["required"].elements().empty())
      replies.push_back(&invoke(plugin, {tool["name"].string(), "{}"}));
  }
  if (replies.empty()) throw Interrupted{skip("no tool has a required parameter")};
  return replies;
}

Verdict answers_missing_argument(Probe& plugin) {
  invoke_bare(plugin);
  return pass();
}

Verdict refuses_missing_argument(Probe& plugin) {
  for (const Message* reply : invoke_bare(plugin)) {
    if (!reply->is_error(wire::error_codes::kInvalidParams))
      return expect_answer(false, "a call that lacks a required argument", *reply);
  }
  return pass();
}

Verdict no_reverse_call() { return skip("none of the allowed calls makes a reverse call"); }

Verdict survives_refusal(Probe& plugin) {
  open(plugin).reverse_calls = ReverseCalls::refused;
  answers_all(plugin, kUsualContext);
  return plugin.requests_received().empty() ? no_reverse_call() : pass();
}

Verdict exits_while_waiting(Probe& plugin) {
  ExecutaConversation& conversation = open(plugin);
  conversation.reverse_calls = ReverseCalls::left_open;
  for (const SafeCall& call : allowed_calls(plugin)) {
    const std::string id = conversation.invoke(plugin, call, kUsualContext);
    plugin.wait_until([&] { return plugin.reply_so_far(id) || !plugin.requests_received().empty(); },
                      "answering invoke", conversation.patience_for(call.method));
    if (plugin.requests_received().empty()) continue;
    plugin.close_stdin();
    return expect(
        plugin.wait_for_exit(plugin.exit_patience()).has_value(),
        fmt::format("with its {} unanswered, it was still running {:g} s after its stdin was closed",
                    describe(plugin.requests_received().front()->method), to_seconds(plugin.exit_patience())));
  }
  return no_reverse_call();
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
       .fix = "treat a missing context as an empty object",
       .broken_by = "needs-context",
       .after = kUnknownToolAnswered,
       .check = answers_without_context},
      {.id = "invoke/unknown-context-key",
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "a key in the context that the plugin does not know is ignored",
       .usual_cause = "the context is unpacked into a fixed structure, though hosts keep adding to it",
       .fix = "read only the keys that you need",
       .broken_by = "strict-context",
       .after = kUnknownToolAnswered,
       .check = takes_unknown_keys},
      {.id = kInvokeAnswered,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "each valid call is answered within its tool's timeout, and the plugin goes on serving",
       .usual_cause = "the handler throws past the dispatcher or in another thread, or blocks the loop that reads the answer "
                "to its reverse call",
       .fix = "catch what it throws and answer with an error; keep reading stdin while a tool runs",
       .broken_by = "dies-in-handler",
       .after = kReadsToolKey,
       .check = [](Probe& plugin) { return answers_all(plugin, kUsualContext); },
       .needs = Needs::calls_or_exercise},
      {.id = kMissingAnswered,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "a call that lacks a required argument is answered, since the host does not check",
       .usual_cause = "the arguments are unpacked into the handler outside the block that catches its errors",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "hangs-on-missing-argument",
       .after = kInvokeAnswered,
       .check = answers_missing_argument,
       .needs = Needs::made_up_calls},
      {.id = "invoke/missing-argument/code",
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "a call that lacks a required argument gets the error -32602",
       .usual_cause = "the tool runs with a blank value, or fails in its own way",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "runs-without-argument",
       .after = kMissingAnswered,
       .check = refuses_missing_argument},
      {.id = findings::kListedToolMissing,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "each tool that describe lists can be called",
       .usual_cause = "the dispatcher has another name for it, or reads params.name in place of params.tool",
       .fix = "build the manifest and the dispatcher from one table, and look up params.tool in it",
       .broken_by = "lists-missing-tool",
       .after = kInvokeAnswered},
      {.id = findings::kSuccessFlag,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "each result of invoke has a boolean success",
       .usual_cause = "the handler's value is returned bare, and the host counts that as a failure",
       .fix = R"(answer {"success": true, "data": <the value>})",
       .broken_by = "no-success-flag",
       .after = kInvokeAnswered},
      {.id = findings::kErrorInSuccess,
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "a failure is not reported inside a success",
       .usual_cause = R"(the handler returns {"error": ...}, and the dispatcher wraps whatever it returns)",
       .fix = R"(answer {"success": false, "error": "<why>"})",
       .broken_by = "error-inside-success",
       .after = kInvokeAnswered},
      {.id = findings::kFailureText,
       .level = Level::should,
       .clause = "Invoke",
       .requirement = R"(a result with "success": false says why in the string error)",
       .usual_cause = "the reason is under another key, or is an object",
       .fix = R"(put a sentence for the model in "error")",
       .broken_by = "failure-without-text",
       .after = kInvokeAnswered},
      {.id = "credentials/not-logged",
       .level = Level::must,
       .clause = "Credentials",
       .requirement = "credentials and tokens stay out of stderr",
       .usual_cause = "each request is logged whole",
       .fix = "log the method and the tool, but not params.context",
       .broken_by = "logs-requests",
       .after = kUnknownToolAnswered,
       .check = keeps_secrets_out_of_log},
      {.id = findings::kBadFile,
       .level = Level::must,
       .clause = "File transport",
       .requirement = "a __file_transport pointer names a file that holds the whole response, with the same id",
       .usual_cause = "the file has only the result, is not yet flushed, or has been deleted by the plugin",
       .fix = "write the whole response and close the file, then send the pointer, and leave the file to the host",
       .broken_by = "dangling-pointer",
       .after = kInvokeAnswered},
      {.id = findings::kLargeLine,
       .level = Level::should,
       .clause = "File transport",
       .requirement = "a response over 512 KiB goes by file, as older hosts drop a line over 2 MiB",
       .usual_cause = "a large result is sent as it is",
       .fix = "write the response to a temporary file, and send {\"jsonrpc\", \"id\", \"__file_transport\": <path>}",
       .broken_by = "large-line",
       .after = kInvokeAnswered},
      {.id = findings::kNotNegotiated,
       .level = Level::must,
       .clause = "Reverse calls",
       .requirement = "reverse calls come only from a plugin that has answered initialize with version 2.0",
       .usual_cause = "there is no handler for initialize, so the host serves none of them",
       .fix = R"(answer initialize with "protocolVersion": "2.0" and the capabilities that you use)",
       .broken_by = "calls-back-as-v1",
       .after = kInvokeAnswered},
      {.id = findings::kUnknownReverse,
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "each reverse call is one that hosts have",
       .usual_cause = "it has an obsolete name, such as storage/kv_get",
       .fix = "use the present name, such as storage/get",
       .broken_by = "obsolete-reverse-call",
       .after = kInvokeAnswered},
      {.id = findings::kUndeclared,
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "the answer to initialize names the capability of each reverse call",
       .usual_cause = "it was left out, and the host may then refuse the call or leave it waiting",
       .fix = R"(name it under both "capabilities" and "client_capabilities")",
       .broken_by = "undeclared-capability",
       .after = kInvokeAnswered},
      {.id = findings::kUntagged,
       .level = Level::should,
       .clause = "Reverse calls",
       .requirement = "a reverse call has the context.invoke_id of its invoke",
       .usual_cause = "it is not passed on, so with two invokes open the host cannot tell whose call it is",
       .fix = "copy params.context.invoke_id into the params.context of each reverse call",
       .broken_by = "untagged-reverse-call",
       .after = kInvokeAnswered},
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
  };
}

}  // namespace plugboard::conformance::executa
