
#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"
#include "plugboard/conformance/rules/ora_ipc/suite.hpp"

namespace plugboard::conformance::ora_ipc {
namespace {

constexpr std::string_view kConnects = "agent/connect/answered";
constexpr std::string_view kPassesErrors = "agent/forward/passes-errors";

// A manifest's kind does not tell whether there is an agent. The plugin has none if acp/connect is to it as any
// unknown method.
Verdict connects(Probe& plugin) {
  plugin.open();
  const bool ignores_unknown = plugin.ledger().has(common::kUnknownMethodAnswered);
  std::optional<std::int64_t> unknown_code = wire::error_codes::kMethodNotFound;
  if (!ignores_unknown) unknown_code = plugin.call(kUnknownMethod, "{}").error["code"].integer();
  const std::string id = plugin.request(spec::kConnect, "{}");
  if (ignores_unknown && !plugin.answers_within(id, plugin.options().timeout))
    plugin.require(common::kUnknownMethodAnswered);
  const Message& reply = plugin.reply_to(id, kAgentPatience);
  const auto [status, info, capabilities] = reply.result.pick("status", "agentInfo", "agentCapabilities");
  const auto code = reply.error["code"].integer();
  if (code == wire::error_codes::kMethodNotFound || (code == unknown_code && !status.present())) {
    return skip("the plugin has no agent");
  }
  if (code) return expect_answer(false, "acp/connect", reply);
  const auto is_optional_object = [](wire::JsonView value) { return !value.has_value() || value.is_object(); };
  if (!status.equals("connected") || !is_optional_object(info) || !is_optional_object(capabilities)) {
    plugin.observe({findings::kConnectShape, "it answered acp/connect with " + reply.describe_answer()}, reply,
                   reply.result);
  }
  return pass();
}

Verdict connects_again(Probe& plugin) {
  open_agent(plugin);
  plugin.succeed(spec::kConnect, "{}", kAgentPatience);
  return pass();
}

Verdict creates_session(Probe& plugin) {
  open_agent(plugin);
  new_session(plugin);
  return pass();
}

Verdict forwards_without_connect(Probe& plugin) {
  plugin.open();
  new_session(plugin);
  return pass();
}

const Message& forward_unknown_method(Probe& plugin) {
  open_agent(plugin);
  return plugin.reply_to(forward(plugin, {"", std::string(kUnknownMethod), "{}"}), kAgentPatience);
}

Verdict passes_errors_on(Probe& plugin) {
  forward_unknown_method(plugin);
  return pass();
}

Verdict keeps_error_code(Probe& plugin) {
  const Message& reply = forward_unknown_method(plugin);
  return about(
      reply, expect(reply.error["code"].integer() != wire::error_codes::kInternalError,
                    "an agent answers an unknown method with -32601, but the plugin gave " + reply.describe_answer()));
}

Verdict refuses_bad_forward(Probe& plugin) {
  open_agent(plugin);
  plugin.provoke();
  const Message& reply = plugin.call(spec::kForward, R"({"agentSessionId":""})");
  return expect_answer(reply.error.present(), "an acp/forward with no message", reply);
}

Verdict answers_cancel(Probe& plugin) {
  open_agent(plugin);
  const Message& reply = plugin.call(spec::kCancel, spec::session_params(new_session(plugin)));
  return expect_answer(reply.result["cancelled"].is_true(), "acp/cancel", reply);
}

Verdict refuses_unknown_permission(Probe& plugin) {
  open_agent(plugin);
  const std::string session = new_session(plugin);
  plugin.provoke();
  const Message& reply =
      plugin.call(spec::kPermission, spec::permission_params(session, "never-asked", dialects::kCancelledOutcome));
  return about(reply, expect(reply.error.present(), "it accepted an answer to a request that was never made"));
}

}  // namespace

common::Rules agent_rules() {
  return {
      {.id = kConnects,
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = "acp/connect is answered with a result once the agent has answered initialize",
       .usual_cause = "the agent is not installed, fails at its start, or is never sent initialize",
       .fix = "run the agent's command by hand; send it initialize with protocolVersion 1 as soon as it starts",
       .broken_by = "agent-refuses",
       .after = common::kUnknownMethodAnswered,
       .check = connects},
      {.id = findings::kConnectShape,
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = R"(the result of acp/connect is {"status": "connected", agentInfo, agentCapabilities})",
       .usual_cause = "the agent's own result is passed on as it is",
       .fix = R"(add "status": "connected", and copy the two objects from the agent's result)",
       .broken_by = "connect-without-status",
       .after = kConnects},
      {.id = "agent/connect/repeatable",
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = "acp/connect can be repeated, since clients use it as a health check",
       .usual_cause = "each acp/connect starts or initialises the agent again",
       .fix = "initialise the agent once, and answer from the stored result",
       .broken_by = "connects-once",
       .after = kConnects,
       .check = connects_again},
      {.id = kSessionCreated,
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = "a forwarded session/new gives a session id at result.response.sessionId",
       .usual_cause = "the message does not reach the agent whole, or its answer is not matched to the request",
       .fix = "send message.method and message.params as an ACP request, and return its result under \"response\"",
       .broken_by = "no-session-id",
       .after = kConnects,
       .check = creates_session},
      {.id = findings::kForwardShape,
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = R"(the result of acp/forward has the agent's result under "response")",
       .usual_cause = "the agent's result is returned bare",
       .fix = R"(answer with {"agentSessionId": ..., "response": <the agent's result>})",
       .broken_by = "forward-unwrapped",
       .after = kSessionCreated},
      {.id = findings::kForwardSession,
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = R"(the result of acp/forward repeats the request's "agentSessionId")",
       .usual_cause = "the member is missing, or is taken from the agent's answer",
       .fix = "copy params.agentSessionId into the result, also when it is empty",
       .broken_by = "forward-wrong-session",
       .after = kSessionCreated},
      {.id = "agent/forward/without-connect",
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = "acp/forward works with no acp/connect before it",
       .usual_cause =
           "the agent is started only by acp/connect, or a request is sent before its initialize is answered",
       .fix = "start the agent with the plugin, and hold requests until it has answered initialize",
       .broken_by = "forward-needs-connect",
       .after = kSessionCreated,
       .check = forwards_without_connect},
      {.id = kPassesErrors,
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = "an acp/forward that the agent refuses is still answered",
       .usual_cause = "only the agent's results are passed on, and its errors are dropped",
       .fix = "answer the acp/forward with the agent's error",
       .broken_by = "swallows-agent-errors",
       .after = kConnects,
       .check = passes_errors_on,
       .follows_from = {common::kUnknownMethodAnswered}},
      {.id = "agent/forward/keeps-error-code",
       .level = Level::should,
       .clause = "Agent tunnel",
       .requirement = "the agent's error code reaches the host, so that a client can tell a missing login from a fault",
       .usual_cause = "the agent's error is thrown as an exception and comes out as -32603, as in Ora's own SDK",
       .fix = "pass the agent's error object on unchanged",
       .broken_by = "flattens-error-codes",
       .after = kPassesErrors,
       .check = keeps_error_code},
      {.id = "agent/cancel/answered",
       .level = Level::must,
       .clause = "Agent tunnel",
       .requirement = R"(acp/cancel is answered with {"cancelled": true}, also when the turn is already over)",
       .usual_cause = "the plugin waits for an answer from the agent, though session/cancel is a notification",
       .fix = "send session/cancel without an id, and answer the host at once",
       .broken_by = "cancel-gives-null",
       .after = kSessionCreated,
       .check = answers_cancel},
      {.id = "host-error/forward-without-message",
       .level = Level::should,
       .clause = "Agent tunnel",
       .requirement = "an acp/forward with no message gets an error",
       .usual_cause = "params.message is used without being checked",
       .fix = "answer with the error -32602",
       .broken_by = "dies-on-bad-forward",
       .after = kConnects,
       .check = refuses_bad_forward},
      {.id = "host-error/unknown-permission",
       .level = Level::should,
       .clause = "Agent tunnel",
       .requirement = "an acp/permission for a request that is not open gets an error",
       .usual_cause = "the permissionId is not looked up, so a late answer could approve something else",
       .fix = "keep the open requests by id, and answer any other with the error -32602",
       .broken_by = "accepts-any-permission",
       .after = kSessionCreated,
       .check = refuses_unknown_permission},
  };
}

}  // namespace plugboard::conformance::ora_ipc
