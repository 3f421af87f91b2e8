#include <fmt/core.h>

#include "plugboard/conformance/rules/client/audit.hpp"
#include "plugboard/conformance/rules/client/client_probe.hpp"
#include "plugboard/conformance/rules/client/suite.hpp"

namespace plugboard::conformance::client {
namespace {

using wire::JsonView;

Verdict sends(ClientProbe& client, std::string_view method) {
  client.run("");
  client.await(method);
  return pass();
}

// Empty if an agent with no capabilities may be sent this.
std::string gated_part_of(const Message& message) {
  for (const std::string method : {"session/load", "session/resume", "session/list", "session/close", "session/delete",
                                   "session/set_mode", "session/set_config_option", "logout"}) {
    if (message.method.equals(method)) return method;
  }
  if (!message.params["additionalDirectories"].elements().empty()) return "additionalDirectories";
  for (const JsonView server : message.params["mcpServers"].elements()) {
    if (server["type"].equals("http") || server["type"].equals("sse"))
      return "an MCP server of type " + server["type"].string();
  }
  for (const JsonView block : message.params["prompt"].elements()) {
    if (!block["type"].equals("text") && !block["type"].equals("resource_link"))
      return "content of type " + describe(block["type"]);
  }
  return "";
}

Verdict respects_capabilities(ClientProbe& client) {
  client.run(R"({"method": "initialize", "do": [{"damage": {"remove": ["result.agentCapabilities"]}}, "next"]},
                {"method": "session/new", "do": [{"damage": {"remove": ["result.modes", "result.configOptions"]}}, "next"]})");
  client.await("session/prompt");
  // It may close or delete its session on the way out.
  client.happens_within([&] { return client.has_closed_stdin(); }, client.exit_patience());
  for (const Message* message : client.all_sent()) {
    const std::string part = gated_part_of(*message);
    if (!part.empty())
      return fail(fmt::format("it sent {} to an agent that advertises nothing", part), message->evidence());
  }
  return pass();
}

// Null if it has not sent `method` by the time that it gives up, or would have gone on.
const Message* goes_on_to(ClientProbe& client, std::string_view method) {
  client.happens_within([&] { return client.sent(method) || client.has_closed_stdin(); }, client.exit_patience());
  return client.sent(method);
}

Verdict leaves_other_version(ClientProbe& client) {
  client.run(R"({"method": "initialize", "do": [{"damage": {"set": {"result.protocolVersion": 9999}}}, "next"]})");
  client.await("initialize");
  return expect(!goes_on_to(client, "session/new"), "it opened a session with an agent that speaks only version 9999");
}

Verdict leaves_terminal_login_alone(ClientProbe& client) {
  client.run(R"({"method": "initialize", "when": {"params.clientCapabilities.auth.terminal": true}, "do": [
                  {"damage": {"set": {"result.authMethods": [{"type": "terminal", "id": "login", "name": "Log in", "args": ["--version"]}]}}}, "next"]},
                {"method": "session/new", "fail": {"code": -32000, "message": "Authentication required"}})");
  if (!client.await("initialize").params["clientCapabilities"]["auth"]["terminal"].is_true())
    return skip("the client does not advertise auth.terminal");
  return expect(!goes_on_to(client, "authenticate"), "it sent authenticate for a method of type terminal");
}

Verdict takes_unknown_settings(ClientProbe& client) {
  client.run(
      R"({"method": "session/new", "do": [{"damage": {"replace": ["\"category\":\"model\"", "\"category\":\"_plugboard\""]}}, "next"]})");
  client.await("session/prompt");
  return pass();
}

}  // namespace

common::Rules opening_rules() {
  return {
      {.id = kInitializes,
       .level = Level::must,
       .requirement = "the client starts the agent, and sends initialize",
       .usual_cause = "its command does not name the agent where the client looks for it",
       .fix = "put {agent} in the command where the agent's program belongs",
       .broken_by = "never-starts",
       .check = [](ClientProbe& client) { return sends(client, "initialize"); }},
      {.id = kPrompts,
       .level = Level::must,
       .requirement = "the client opens a session, and sends a prompt",
       .usual_cause = "its command gives it no prompt, or it cannot read one of the agent's answers",
       .fix = "give it a prompt on its command line; see the conversation for the last answer",
       .broken_by = "never-prompts",
       .after = kInitializes,
       .check = [](ClientProbe& client) { return sends(client, "session/prompt"); }},
      {.id = findings::kTooEarly,
       .level = Level::must,
       .requirement = "no session method is sent before initialize has been answered",
       .usual_cause = "the requests are sent one after the other without waiting",
       .fix = "wait for the answer, which has the version and the capabilities",
       .broken_by = "does-not-wait",
       .after = kPrompts},
      {.id = findings::kNoInfo,
       .level = Level::should,
       .requirement = "initialize has clientInfo",
       .usual_cause = "it was left out, so agents and their logs cannot name the client",
       .fix = R"(add "clientInfo": {"name": ..., "version": ...})",
       .broken_by = "no-client-info",
       .after = kInitializes},
      {.id = findings::kUnknownSession,
       .level = Level::must,
       .requirement = "a prompt is for a session that the agent opened",
       .usual_cause = "the client makes up the id",
       .fix = "use the sessionId from the answer to session/new",
       .broken_by = "invents-session",
       .after = kPrompts},
      {.id = "client/capabilities/respected",
       .level = Level::must,
       .requirement = "no method, MCP transport or kind of content is used that the agent did not advertise",
       .usual_cause = "agentCapabilities are not looked at",
       .fix = "check each against the answer to initialize",
       .broken_by = "ignores-capabilities",
       .after = kPrompts,
       .check = respects_capabilities},
      {.id = "client/version/disconnects",
       .level = Level::should,
       .requirement = "the client goes no further with an agent whose version it does not speak",
       .usual_cause = "protocolVersion is not looked at",
       .fix = "close the connection, and tell the user",
       .broken_by = "any-version",
       .after = kPrompts,
       .check = leaves_other_version},
      {.id = "client/auth/terminal-method",
       .level = Level::must,
       .requirement = "authenticate is never sent for a terminal login",
       .usual_cause = "every method is treated alike",
       .fix = "run the agent's command with the method's args in a terminal, and reconnect",
       .broken_by = "authenticates-terminal",
       .after = kPrompts,
       .check = leaves_terminal_login_alone},
      {.id = "client/config/unknown-category",
       .level = Level::must,
       .requirement = "a config option of an unknown category does no harm",
       .usual_cause = "categories are parsed as a closed enum",
       .fix = "treat an unknown one as no category",
       .broken_by = "strict-categories",
       .after = kPrompts,
       .check = takes_unknown_settings},
  };
}

}  // namespace plugboard::conformance::client
