#include "plugboard/conformance/rules/acp/audit.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/shapes.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

void observe_shape(Subject& agent, const Message& message, const std::string& shape, JsonView value,
                   std::string_view mismatch) {
  observe_faults(agent, message, check_shape(shape, value),
                 {mismatch, findings::kCustomMember, findings::kRelativePath});
}

// Empty for a kind that needs none.
std::string_view capability_for_update(const std::string& kind) {
  if (kind.starts_with("plan_")) return "plan";
  if (kind == "notice") return "session.notices";
  if (kind.starts_with("compaction_")) return "session.compaction";
  return kind == "subagent_update" || kind.starts_with("session_message") ? "subagents" : "";
}

}  // namespace

bool has_capability(JsonView capabilities, std::string_view dotted_path) {
  const std::string_view key = dotted_path.substr(0, dotted_path.find('.'));
  const JsonView value = capabilities[key];
  return key == dotted_path ? value.is_true() || value.is_object()
                            : has_capability(value, dotted_path.substr(key.size() + 1));
}

bool is_turn_content(JsonView update) {
  const std::string kind = update["sessionUpdate"].string();
  return kind.ends_with("_chunk") || kind.starts_with("tool_call") || kind == "plan";
}

bool Audit::has_offered(std::string_view dotted_path) const { return has_capability(offered_, dotted_path); }

void Audit::on_said(const Message& message) {
  if (message.method.equals("initialize")) offered_ = message.params["clientCapabilities"];
  if (message.method.equals("session/new")) ++creating_;
  const std::string session = message.params["sessionId"].string();
  if (message.method.equals("session/prompt")) sessions_[session].turn = Session::Turn::open;
  // A load repeats what was said before.
  if (message.method.equals("session/load")) sessions_[session] = {};
  if (message.method.equals("session/resume")) sessions_[session].turn = Session::Turn::none;
}

void Audit::on_answer(Subject& agent, const Message& request, const Message& response) {
  const std::string method = request.method.string();
  const JsonView result = response.result;
  if (method == "session/new") --creating_;
  if (method == "session/prompt") {
    sessions_[request.params["sessionId"].string()].turn =
        result["stopReason"].equals("cancelled") ? Session::Turn::cancelled : Session::Turn::ended;
  }
  if (!result.present()) return;
  if (method == "initialize") return on_initialized(agent, request, response);
  if (method == "session/new") sessions_.try_emplace(result["sessionId"].string());
  observe_shape(agent, response, method + " result", result,
                method == "session/prompt" ? findings::kStopReason : findings::kSessionShape);
  if (method.starts_with("session/")) check_settings(agent, response, result);
}

void Audit::on_initialized(Subject& agent, const Message& request, const Message& response) const {
  const auto [version, info, auth_methods] = response.result.pick("protocolVersion", "agentInfo", "authMethods");
  if (version.integer().value_or(dialects::acp::kProtocolVersion) != dialects::acp::kProtocolVersion) {
    if (request.params["protocolVersion"].integer() == dialects::acp::kProtocolVersion) {
      agent.observe({findings::kVersion, "offered version 1, it answered with " + describe(version)}, response,
                    version);
    }
    return;
  }
  observe_shape(agent, response, "initialize result", response.result, findings::kInitializeShape);
  if (!info.has_value())
    agent.observe({findings::kAgentInfo, R"(the result of initialize has no "agentInfo")"}, response, response.result);
  for (const JsonView method : auth_methods.elements()) {
    if (!method["type"].equals("terminal") || has_offered("auth.terminal")) continue;
    agent.observe({findings::kNoTerminalAuth, "it offers a terminal login, but the client has no auth.terminal"},
                  response, method);
  }
}

void Audit::check_settings(Subject& agent, const Message& message, JsonView holder) const {
  const auto [current, available] = holder["modes"].pick("currentModeId", "availableModes");
  const auto is_current = [id = current](JsonView mode) { return same_value(mode["id"], id); };
  if (current.is_string() && available.is_array() && std::ranges::none_of(available.elements(), is_current)) {
    agent.observe(
        {findings::kModeListed, fmt::format("the current mode {} is not among availableModes", describe(current))},
        message, current);
  }
  for (const JsonView option : holder["configOptions"].elements()) {
    if (!option["type"].equals("boolean") || has_offered("session.configOptions.boolean")) continue;
    agent.observe(
        {findings::kNoBooleanOption,
         fmt::format("the option {} is a boolean, which the client did not offer to show", describe(option["id"]))},
        message, option);
  }
}

void Audit::on_initiative(Subject& agent, const Message& message) {
  const std::string method = message.method.string();
  if (method.starts_with('_')) return;
  const bool is_update = method == "session/update";
  const bool is_request =
      method == "session/request_permission" || method == "elicitation/create" ||
      ((method.starts_with("fs/") || method.starts_with("terminal/")) && has_shape(method + " params"));
  if (!is_request && !is_update && method != "elicitation/complete" && method != "$/cancel_request") {
    return agent.observe(
        {findings::kCustomMethod, fmt::format("it sent {}, which no ACP client serves", wire::quote(method))}, message,
        message.method);
  }
  if (is_request != message.id.present()) {
    agent.observe({findings::kWrongKind, fmt::format("it sent {} as a {}", method, to_string(message.kind()))}, message,
                  message.id);
  }
  observe_shape(agent, message, method + " params", message.params,
                is_update ? findings::kUpdateShape : findings::kRequestShape);
  check_offered(agent, message);
  const JsonView session = message.params["sessionId"];
  if (session.is_string() && creating_ == 0 && !sessions_.contains(session.string())) {
    return agent.observe({findings::kUnknownSession, fmt::format("its {} is for the session {}, which was never opened",
                                                                 method, describe(session))},
                         message, session);
  }
  if (is_update) return on_update(agent, message);
  if (const JsonView call = message.params["toolCall"]["toolCallId"]; call.is_string())
    sessions_[session.string()].asked_about.insert(call.string());
}

void Audit::check_offered(Subject& agent, const Message& message) const {
  const std::string method = message.method.string();
  const auto require = [&](std::string_view code, std::string_view capability, const std::string& what) {
    if (capability.empty() || has_offered(capability)) return;
    agent.observe({code, fmt::format("it sent {}, but the client did not advertise {}", what, capability)}, message,
                  message.method);
  };
  if (method.starts_with("fs/"))
    require(findings::kNoFiles, method == "fs/read_text_file" ? "fs.readTextFile" : "fs.writeTextFile", method);
  if (method.starts_with("terminal/")) require(findings::kNoTerminal, "terminal", method);
  if (method.starts_with("elicitation/"))
    require(findings::kNoElicitation, message.params["mode"].equals("form") ? "elicitation.form" : "elicitation.url",
            method);
  const std::string kind = message.params["update"]["sessionUpdate"].string();
  require(findings::kGatedUpdate, capability_for_update(kind), "the update " + wire::quote(kind));
}

void Audit::on_update(Subject& agent, const Message& message) {
  const JsonView update = message.params["update"];
  const auto [kind, call] = update.pick("sessionUpdate", "toolCallId");
  Session& session = sessions_[message.params["sessionId"].string()];
  check_settings(agent, message, update);
  if (is_turn_content(update) && (session.turn == Session::Turn::ended || session.turn == Session::Turn::cancelled)) {
    agent.observe({session.turn == Session::Turn::cancelled ? findings::kAfterCancel : findings::kAfterTurn,
                   fmt::format("the update {} came after the answer to its prompt", describe(kind))},
                  message, update);
  }
  if (kind.equals("tool_call") && !session.tool_calls.insert(call.string()).second) {
    agent.observe({findings::kToolCallTwice, fmt::format("two tool_call updates have the id {}", describe(call))},
                  message, call);
  }
  if (kind.equals("tool_call_update") && !session.tool_calls.contains(call.string()) &&
      !session.asked_about.contains(call.string())) {
    agent.observe({findings::kToolCallUnknown,
                   fmt::format("it updates the tool call {}, which it never announced", describe(call))},
                  message, call);
  }
}

}  // namespace plugboard::conformance::acp
