#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/transcript/json_edit.hpp"

namespace plugboard::conformance::acp {
namespace {

using transcript::with_member;
using wire::JsonView;

Verdict refuses_bad_params(Probe& plugin) {
  new_session(plugin);  // An agent may ask for a login before it looks at the params.
  const Message& number = plugin.call("session/new", R"({"cwd":7,"mcpServers":[]})", kAgentPatience);
  require_pass(
      expect_answer(number.is_error(wire::error_codes::kInvalidParams), "a session/new with a number as cwd", number));
  const Message& none = plugin.call("session/new", R"({"mcpServers":[]})", kAgentPatience);
  return expect_answer(none.is_error(wire::error_codes::kInvalidParams), "a session/new with no cwd", none);
}

bool is_not_found(const Message& reply, std::string_view session) {
  const JsonView named = reply.error["data"]["sessionId"];
  return reply.is_error(dialects::acp::kResourceNotFound) && (!named.present() || named.equals(session));
}

Verdict refuses_unknown_session(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  const auto [known, modes, listed] =
      create_session(plugin, session_params(plugin)).result.pick("sessionId", "modes", "configOptions");
  plugin.provoke();
  bool has_tried = false;
  const auto ask = [&](const std::string& method, const std::string& params) {
    const Message& reply = plugin.call(method, params, kTurnPatience);
    plugin.discard_provoked_findings();
    // Other rules report a missing method, and a session that is opened out of nothing.
    const bool opens = method == "session/load" || method == "session/resume";
    if (reply.is_error(wire::error_codes::kMethodNotFound) || (opens && reply.result.present())) return;
    if (reply.is_error(dialects::acp::kAuthenticationNeeded)) return;
    has_tried = true;
    const std::string session = JsonView(params)["sessionId"].string();
    const std::string_view whose = session == kNoSuchSession ? "no session" : "a closed session";
    require_pass(expect_answer(is_not_found(reply, session), fmt::format("a {} for {}", method, whose), reply));
  };
  const std::string unknown = only_session(kNoSuchSession);
  if (modes.is_object())
    ask("session/set_mode", with_member(JsonView(unknown), "modeId", modes["currentModeId"].raw()));
  if (const std::vector<JsonView> options = listed.elements(); !options.empty()) {
    const std::string params = with_member(JsonView(unknown), "configId", options.front()["id"].raw());
    ask("session/set_config_option", with_member(JsonView(params), "value", options.front()["currentValue"].raw()));
  }
  if (plugin.options().exercise) ask("session/prompt", prompt_params(kNoSuchSession, kShortPrompt));
  if (agent.agent_has("loadSession")) ask("session/load", session_params(plugin, kNoSuchSession));
  if (agent.agent_has("sessionCapabilities.resume")) ask("session/resume", session_params(plugin, kNoSuchSession));
  if (plugin.options().exercise && agent.agent_has("sessionCapabilities.close") &&
      plugin.call("session/close", only_session(known.string()), kAgentPatience).result.present()) {
    ask("session/prompt", prompt_params(known.string(), kShortPrompt));
  }
  return has_tried ? pass() : skip("the agent has no method to try it with, but for prompts");
}

Verdict refuses_unadvertised_method(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  const std::pair<std::string_view, std::string> gated[] = {{"loadSession", "session/load"},
                                                            {"sessionCapabilities.resume", "session/resume"},
                                                            {"sessionCapabilities.close", "session/close"},
                                                            {"sessionCapabilities.list", "session/list"},
                                                            {"sessionCapabilities.delete", "session/delete"},
                                                            {"sessionCapabilities.fork", "session/fork"}};
  plugin.provoke();
  Verdict verdict = skip("the agent advertises every such method, or first asks for a login");
  for (const auto& [capability, method] : gated) {
    if (agent.agent_has(capability)) continue;
    const Message& reply = plugin.call(method, session_params(plugin, kNoSuchSession), kAgentPatience);
    if (reply.is_error(dialects::acp::kAuthenticationNeeded)) continue;
    verdict = expect_answer(reply.is_error(wire::error_codes::kMethodNotFound),
                            method + ", which it does not advertise,", reply);
    require_pass(verdict);
  }
  return verdict;
}

}  // namespace

common::Rules error_rules() {
  return {
      {.id = "host-error/bad-params",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "params of the wrong type get the error -32602",
       .usual_cause = "they are used without being checked",
       .fix = "answer params of the wrong type with -32602, and with no other code",
       .broken_by = "takes-any-folder",
       .after = kSessionCreated,
       .check = refuses_bad_params},
      {.id = "host-error/unknown-session",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "a request for an unknown session gets the error -32002",
       .usual_cause = "the failed lookup is reported as any other fault, or not made",
       .fix = "answer with -32002, and the id in data.sessionId",
       .broken_by = "unknown-session-as-fault",
       .after = kSessionCreated,
       .check = refuses_unknown_session},
      {.id = "host-error/unadvertised-method",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "a method that the agent does not advertise gets the error -32601",
       .usual_cause = "a stub answers in its place, or the capability was left out by mistake",
       .fix = "advertise the method, or answer it with -32601",
       .broken_by = "serves-unadvertised",
       .after = kInitializeAnswered,
       .check = refuses_unadvertised_method,
       .follows_from = {"jsonrpc/unknown-method/code"}},
      {.id = findings::kErrorCode,
       .level = Level::should,
       .clause = "Errors",
       .requirement = "a code of the agent's own is outside the ranges that ACP reserves",
       .usual_cause = "it is taken from JSON-RPC's range for servers",
       .fix = "use a code outside -32768 to -32000 and -32899 to -32800",
       .broken_by = "reserved-error-code",
       .after = kInitializeAnswered,
       .informed_by = {common::kUnknownMethodAnswered},
       .occasion = occasions::kError},
      {.id = findings::kErrorForm,
       .level = Level::info,
       .clause = "Errors",
       .requirement = R"(an error has a message of one line, and all else under "data")",
       .usual_cause = "an exception's text or traceback is the message",
       .fix = R"(send one sentence, and put the details under "data")",
       .broken_by = "traceback-as-message",
       .after = kInitializeAnswered,
       .informed_by = {common::kUnknownMethodAnswered},
       .occasion = occasions::kError},
  };
}

}  // namespace plugboard::conformance::acp
