#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/negotiation.hpp"
#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::conformance::acp {
namespace {

Verdict answers_initialize(Probe& plugin) {
  plugin.open();
  return pass();
}

Verdict answers_higher_offer(Probe& plugin) {
  const Message& reply = offer_impossible_version(plugin);
  const std::int64_t highest = reply.result["protocolVersion"].integer().value_or(0);
  return expect_answer(highest >= dialects::acp::kProtocolVersion && highest < kImpossibleVersion,
                       fmt::format("an offer of version {}", kImpossibleVersion), reply);
}

Verdict opens_session_with(Probe& plugin, std::string capabilities) {
  plugin.conversation<AcpConversation>().client_capabilities = std::move(capabilities);
  new_session(plugin);
  return pass();
}

Verdict takes_all_capabilities(Probe& plugin) {
  return opens_session_with(
      plugin,
      R"({"fs":{"readTextFile":true,"writeTextFile":true},"terminal":true,"auth":{"terminal":true},)"
      R"("elicitation":{"form":{},"url":{}},"session":{"configOptions":{"boolean":{}}},"_meta":{"plugboard":1}})");
}

Verdict refuses_early_request(Probe& plugin) {
  plugin.provoke();
  const Message* const reply =
      plugin.reply_unless_gone(plugin.request("session/new", session_params(plugin)), kAgentPatience);
  plugin.discard_provoked_findings();
  if (!reply) return fail("it ended on a session/new before initialize" + plugin.quote_log());
  return expect_answer(reply->is_error(wire::error_codes::kInvalidRequest), "a session/new before initialize", *reply);
}

Verdict reports_login_status(Probe& plugin) {
  open_with(plugin, "auth.status");
  const Message& reply = plugin.call("auth/status", "{}", kAgentPatience);
  if (reply.is_error(dialects::acp::kAuthenticationNeeded))
    return about(reply, fail("it answered auth/status, which is how a client learns of a login, with " +
                             reply.describe_answer()));
  const std::string state = reply.result["state"].string();
  return expect_answer(state == "authenticated" || state == "unauthenticated" || state == "not_required" ||
                           state == "unknown" || state.starts_with('_'),
                       "auth/status", reply);
}

}  // namespace

common::Rules handshake_rules() {
  return {
      {.id = kInitializeAnswered,
       .level = Level::must,
       .clause = "Handshake",
       .requirement = "the agent starts, and answers initialize with a result",
       .usual_cause = "it fails while loading, or was started without the argument that makes it speak ACP",
       .fix = R"(see its stderr for a failure; answer {"protocolVersion": 1, "agentCapabilities": {...}})",
       .broken_by = "exits-at-start",
       .after = common::kManifestValid,
       .check = answers_initialize},
      {.id = findings::kVersion,
       .level = Level::must,
       .clause = "Handshake",
       .requirement =
           "an offer of version 1 is answered with 1, or else with the highest version that the agent speaks",
       .usual_cause = "the answer is computed from the offer",
       .fix = "repeat the client's version if you speak it, and otherwise give your highest",
       .broken_by = "wrong-version",
       .after = kInitializeAnswered},
      {.id = findings::kInitializeShape,
       .level = Level::must,
       .clause = "Handshake",
       .requirement = "the result of initialize has ACP's shape",
       .usual_cause = "a member has another type, such as a version as a string, or true where {} is meant",
       .fix = "correct the member named, or build the result with an ACP SDK's types",
       .broken_by = "version-as-string",
       .after = kInitializeAnswered},
      {.id = findings::kAgentInfo,
       .level = Level::should,
       .clause = "Handshake",
       .requirement = "the result of initialize has agentInfo",
       .usual_cause = "it was left out, so clients and their logs cannot name the agent",
       .fix = R"(add "agentInfo": {"name": ..., "version": ...})",
       .broken_by = "no-agent-info",
       .after = kInitializeAnswered},
      {.id = "initialize/higher-offer",
       .level = Level::must,
       .clause = "Handshake",
       .requirement = "an offer of a version that the agent does not speak is answered with its own highest",
       .usual_cause = "the offer is echoed, or refused with an error",
       .fix = "answer with a result that has your own version, and leave the choice to the client",
       .broken_by = "echoes-version",
       .after = kInitializeAnswered,
       .check = answers_higher_offer},
      {.id = "initialize/no-capabilities",
       .level = Level::should,
       .clause = "Handshake",
       .requirement = "the agent works for a client that leaves clientCapabilities out",
       .usual_cause = "the member is read without being checked",
       .fix = "treat every absent capability as unsupported",
       .broken_by = "needs-capabilities",
       .after = kSessionCreated,
       .check = [](Probe& plugin) { return opens_session_with(plugin, ""); }},
      {.id = "initialize/all-capabilities",
       .level = Level::should,
       .clause = "Handshake",
       .requirement = "the agent works for a client that advertises every capability, and _meta",
       .usual_cause = "the params are parsed strictly against an older schema",
       .fix = "accept every capability, and ignore those that you do not use",
       .broken_by = "refuses-new-capabilities",
       .after = kSessionCreated,
       .check = takes_all_capabilities},
      {.id = "host-error/request-before-initialize",
       .level = Level::info,
       .clause = "Handshake",
       .requirement = "a request before initialize gets the error -32600",
       .usual_cause = "the agent keeps no phase, which does no harm under a correct client",
       .fix = "answer with -32600 until initialize has come",
       .broken_by = "serves-uninitialized",
       .after = kSessionCreated,
       .check = refuses_early_request},
      {.id = findings::kLoginIds,
       .level = Level::should,
       .clause = "Logins",
       .requirement = "each of the authMethods has an id of its own",
       .usual_cause = "one was copied from another",
       .fix = "give each its own id, by which authenticate names it",
       .broken_by = "same-login-ids",
       .after = kInitializeAnswered},
      {.id = findings::kLoginStatus,
       .level = Level::should,
       .clause = "Logins",
       .requirement = "an agent that advertises auth.status answers auth/status with a known state",
       .usual_cause = "only the notification auth/status_update was written, or the request needs a login itself",
       .fix = R"(answer {"state": ...} with authenticated, unauthenticated, not_required or unknown)",
       .broken_by = "login-status-needs-login",
       .after = kInitializeAnswered,
       .check = reports_login_status},
  };
}

}  // namespace plugboard::conformance::acp
