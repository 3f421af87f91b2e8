#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

// What a server asks of its client: roots, sampling and elicitation.
namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

constexpr std::string_view kServesAbleClient = "questions/serves-able-client";
constexpr std::string_view kTakesAnswers = "questions/takes-answers";

McpConversation& opened_by_able_client(Probe& server) {
  server.conversation<McpConversation>().offer(kAllCapabilities);
  return opened(server);
}

Verdict serves_able_client(Probe& server) {
  auto& client = server.conversation<McpConversation>();
  client.offer(kAllCapabilities);
  client.greet(server);
  if (!is_modern(server)) {
    // A request that it sends too early comes now.
    if (!server.ledger().has(kEarlyPing) && !server.ledger().has(kPingAnswered)) server.catch_up();
    server.notify(spec::kInitialized);
  }
  // It may have further tools for such a client.
  client.audit.audits_tools = true;
  if (client.declares("tools") && !server.ledger().has(kToolsListed)) client.list(server, kTools);
  server.round_trip();
  return pass();
}

// One call of each tool, also of those that only such a client is shown.
std::vector<SafeCall> calls_that_may_ask(Probe& server) {
  opened_by_able_client(server);
  return quick_first_calls(server);
}

Verdict takes_answers(Probe& server) {
  const std::vector<SafeCall> calls = calls_that_may_ask(server);
  if (calls.empty()) return skip("there is nothing to call");
  McpConversation& client = opened(server);
  for (const SafeCall& call : calls) {
    try {
      const std::size_t asked_before = client.audit.questions();
      const bool has_succeeded = client.has_succeeded(client.make_call(server, call));
      server.ledger().change_tool(call.method, [&](ToolRecord& tool) {
        ++tool.calls;
        tool.has_succeeded_otherwise |= has_succeeded;
        if (client.audit.questions() > asked_before) tool.calling_back = call;
      });
    } catch (Interrupted& interrupted) {
      interrupted.verdict.message.insert(0, fmt::format("for {}, ", common::describe_call(call)));
      throw;
    }
  }
  return client.audit.questions() > 0 ? pass() : skip("it asked the client nothing");
}

Verdict refuses_altered_state(Probe& server) {
  McpConversation& client = opened_by_able_client(server);
  for (const auto& [name, tool] : server.ledger().tools()) {
    if (!tool.calling_back) continue;
    const std::string params =
        wire::ObjectWriter().string("name", name).json("arguments", tool.calling_back->params).finish();
    const Message& asking = server.call(spec::kCallTool, params, kCallPatience);
    const std::string again = client.with_input(server, JsonView(params), asking.result);
    if (!asking.result["requestState"].is_string() || again.empty()) continue;
    server.provoke();
    const std::string altered = wire::json_string("altered" + asking.result["requestState"].string());
    const Message& reply =
        server.call(spec::kCallTool, transcript::with_member(JsonView(again), "requestState", altered), kCallPatience);
    server.discard_provoked_findings();
    return about(reply,
                 expect(!client.has_succeeded(reply),
                        fmt::format("the call of {} succeeded with an altered requestState", wire::quote(name))));
  }
  return skip("no call gave a requestState");
}

}  // namespace

common::Rules question_rules() {
  return common::under(
      "Questions to the client",
      {{.id = kServesAbleClient,
        .level = Level::must,
        .requirement = "the server also serves a client that offers roots, sampling and elicitation",
        .usual_cause = "it asks for the roots while it handles another message, and so never reads the answer",
        .fix = "ask without blocking the loop that reads (TypeScript: in oninitialized; Python: inside a tool)",
        .broken_by = "dies-of-roots",
        .after = kKeepsServing,
        .check = serves_able_client,
        .informed_by = {kToolsListed, kEarlyPing}},
       {.id = kTakesAnswers,
        .level = Level::must,
        .requirement = "a call that asks the client something is answered once the client has answered, or declined",
        .usual_cause =
            "the answer is not read while the call is open, or a declined elicitation has no content to read",
        .fix = R"(keep reading during a call, and look at "action" before "content")",
        .broken_by = "hangs-after-question",
        .after = kCallAnswered,
        .check = takes_answers,
        .follows_from = {kServesAbleClient}},
       {.id = findings::kUndeclaredQuestion,
        .level = Level::must,
        .requirement = "the server asks only for what the client has declared",
        .cause = "the client's capabilities are not looked at",
        .fix = "look first, and do without or fail the call; from 2026-07-28 with -32021 (TypeScript: "
               "getClientCapabilities(); Python: ctx.session.check_client_capability())",
        .broken_by = "asks-any-client",
        .after = kKeepsServing,
        .occasion = occasions::kQuestion,
        .must_since = spec::revisions::kWithStructuredOutput},
       {.id = findings::kEarlyRequest,
        .level = Level::should,
        .requirement = "no request but ping is sent before notifications/initialized",
        .usual_cause = "it asks for the roots as soon as it has answered initialize",
        .fix = "wait for the notification (TypeScript: oninitialized)",
        .broken_by = "asks-early",
        .after = kServesAbleClient,
        .revisions = kLegacy},
       {.id = findings::kRequestIdReused,
        .level = Level::must,
        .requirement = "each request of the server's has an id that none before it had",
        .usual_cause = "the id is a constant, or is that of the call",
        .fix = "take it from a counter, as both official SDKs do",
        .broken_by = "reuses-request-id",
        .after = kServesAbleClient,
        .occasion = occasions::kRequest,
        .revisions = kLegacy},
       {.id = findings::kModernRequest,
        .level = Level::must,
        .requirement = "the server sends no request, and cancels nothing but a subscription",
        .usual_cause = "it pings or asks its client, as in earlier revisions",
        .fix = "answer the call with input_required instead (TypeScript: return inputRequired(...))",
        .broken_by = "pings-its-client",
        .after = kServesAbleClient,
        .revisions = kModern},
       {.id = findings::kInputRequired,
        .level = Level::must,
        .requirement = "input_required answers only a call, a read or a prompt, and has inputRequests of a known kind "
                       "or a requestState",
        .usual_cause = "the questions are a list, or are left out",
        .fix = R"(write "inputRequests": {KEY: {"method": ..., "params": ...}} (TypeScript: inputRequired(...) does))",
        .broken_by = "asks-for-nothing",
        .after = kKeepsServing,
        .occasion = occasions::kInputRequired,
        .revisions = kModern},
       {.id = "questions/altered-state",
        .level = Level::info,
        .requirement = "an altered requestState is refused, as it must be if it decides what the caller may do",
        .usual_cause = "the state is not signed, or is not read",
        .fix = "if anything depends on it, sign it with an HMAC and check that",
        .broken_by = "trusts-request-state",
        .after = kTakesAnswers,
        .check = refuses_altered_state,
        .needs = Needs::made_up_calls,
        .revisions = kModern}});
}

}  // namespace plugboard::conformance::mcp
