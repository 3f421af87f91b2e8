#include "plugboard/conformance/rules/acp/audit.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/negotiation.hpp"
#include "plugboard/conformance/rules/acp/shapes.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;
using wire::MessageKind;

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
  if (kind == "prompt_suggestions_update") return "session.promptSuggestions";
  if (kind == "cursor_update") return "session.cursors";
  return kind == "subagent_update" || kind.starts_with("session_message") ? "subagents" : "";
}

// Nothing for a method that no client serves.
std::optional<MessageKind> kind_of_method(const std::string& method) {
  if (method == "session/update" || method == "elicitation/complete" || method == "$/cancel_request" ||
      method == "auth/status_update") {
    return MessageKind::notification;
  }
  if (method == "session/request_permission" || method == "elicitation/create" || method == "mcp/message" ||
      ((method.starts_with("fs/") || method.starts_with("terminal/")) && has_shape(method + " params"))) {
    return MessageKind::request;
  }
  return std::nullopt;
}

bool is_reserved_and_undefined(std::int64_t code) {
  namespace codes = wire::error_codes;
  static const std::set<std::int64_t> defined{codes::kParseError,
                                              codes::kInvalidRequest,
                                              codes::kMethodNotFound,
                                              codes::kInvalidParams,
                                              codes::kInternalError,
                                              codes::kCancelled,
                                              dialects::acp::kAuthenticationNeeded,
                                              dialects::acp::kResourceNotFound,
                                              kUnsupportedVersion};
  const bool is_reserved = (code >= -32768 && code <= -32000) || (code >= -32899 && code <= -32800);
  return is_reserved && !defined.contains(code);
}

void check_error(Subject& agent, const Message& request, const Message& response) {
  agent.saw(occasions::kError);
  const auto [code, text] = response.error.pick("code", "message");
  const std::string what = "its error for " + wire::quote(request.method.string(), 80);
  if (is_reserved_and_undefined(code.integer().value_or(0))) {
    agent.observe({findings::kErrorCode, fmt::format("{} has the code {}, which ACP reserves", what, code.raw())},
                  response, code);
  }
  if (text.equals("")) agent.observe({findings::kErrorForm, what + " has an empty message"}, response, text);
  if (text.string().find('\n') != std::string::npos)
    agent.observe({findings::kErrorForm, what + " has a message of several lines"}, response, text);
  for (const auto& [key, value] : response.error.members()) {
    if (key.equals("code") || key.equals("message") || key.equals("data")) continue;
    agent.observe({findings::kErrorForm, fmt::format("{} has the member {}", what, describe(key))}, response, key);
  }
}

std::string_view finding_for_result(const std::string& method) {
  if (method == "session/prompt") return findings::kStopReason;
  return method == "auth/status" ? findings::kLoginStatus : findings::kSessionShape;
}

}  // namespace

bool Audit::has_offered(std::string_view dotted_path) const { return has_capability(offered_, dotted_path); }

void Audit::on_said(const Message& message) {
  if (message.method.equals("initialize")) offered_ = message.params["clientCapabilities"];
  sessions_.on_said(message);
}

void Audit::on_answer(Subject& agent, const Message& request, const Message& response) {
  const std::string method = request.method.string();
  const JsonView result = response.result;
  sessions_.on_answer(agent, request, response);
  if (!result.present()) return check_error(agent, request, response);
  if (method == "initialize") return on_initialized(agent, response);
  const std::string shape = method + " result";
  observe_shape(agent, response, shape, result, finding_for_result(method));
  if (!method.starts_with("session/")) return;
  check_settings(agent, response, result);
  if (result.is_null() && has_shape(shape) && check_shape(shape, result).empty())
    agent.observe({findings::kNullResult, fmt::format("it answered {} with null", method)}, response, result);
}

void Audit::on_initialized(Subject& agent, const Message& response) const {
  const auto [version, info, auth_methods] = response.result.pick("protocolVersion", "agentInfo", "authMethods");
  // Another version has other shapes.
  if (version.integer().value_or(dialects::acp::kProtocolVersion) != dialects::acp::kProtocolVersion) return;
  observe_shape(agent, response, "initialize result", response.result, findings::kInitializeShape);
  if (!info.has_value())
    agent.observe({findings::kAgentInfo, R"(the result of initialize has no "agentInfo")"}, response, response.result);
  std::set<std::string> ids;
  for (const JsonView method : auth_methods.elements()) {
    const JsonView id = method["id"];
    if (id.is_string() && !ids.insert(id.string()).second)
      agent.observe({findings::kLoginIds, "two of its authMethods have the id " + describe(id)}, response, id);
    if (!method["type"].equals("terminal") || has_offered("auth.terminal")) continue;
    agent.observe({findings::kNoTerminalAuth, "it offers a terminal login, but the client has no auth.terminal"},
                  response, method);
  }
}

void Audit::check_settings(Subject& agent, const Message& message, JsonView holder) const {
  const auto [current, available] = holder["modes"].pick("currentModeId", "availableModes");
  if (current.is_string()) agent.saw(occasions::kModes);
  const auto is_current = [id = current](JsonView mode) { return same_value(mode["id"], id); };
  if (current.is_string() && available.is_array() && std::ranges::none_of(available.elements(), is_current)) {
    agent.observe(
        {findings::kModeListed, fmt::format("the current mode {} is not among availableModes", describe(current))},
        message, current);
  }
  for (const JsonView option : holder["configOptions"].elements()) {
    agent.saw(occasions::kOption);
    const JsonView value = option["currentValue"];
    const std::vector<JsonView> values = values_of(option);
    // With no values at all, as when no model is set up, there is none to choose.
    if (value.is_string() && !values.empty() &&
        std::ranges::none_of(values, [&](JsonView each) { return same_value(each, value); })) {
      agent.observe({findings::kValueListed, fmt::format("the option {} has the value {}, which it does not list",
                                                         describe(option["id"]), describe(value))},
                    message, value);
    }
    if (!option["type"].equals("boolean") || has_offered("session.configOptions.boolean")) continue;
    agent.observe(
        {findings::kNoBooleanOption,
         fmt::format("the option {} is a boolean, which the client did not offer to show", describe(option["id"]))},
        message, option);
  }
}

void Audit::on_request_or_notification(Subject& agent, const Message& message) {
  const std::string method = message.method.string();
  if (method.starts_with('_')) return;
  const std::optional<MessageKind> kind = kind_of_method(method);
  if (!kind) {
    return agent.observe(
        {findings::kCustomMethod, fmt::format("it sent {}, which no ACP client serves", wire::quote(method))}, message,
        message.method);
  }
  if (*kind != message.kind()) {
    agent.observe({findings::kWrongKind, fmt::format("it sent {} as a {}", method, to_string(message.kind()))}, message,
                  message.id);
  }
  if (method == "auth/status_update")
    return observe_shape(agent, message, method + " params", message.params, findings::kLoginStatus);
  observe_shape(agent, message, method + " params", message.params,
                method == "session/update" ? findings::kUpdateShape : findings::kRequestShape);
  if (method == "session/update") agent.saw(occasions::kUpdate);
  if (*kind == MessageKind::request) agent.saw(occasions::kRequest);
  check_offered(agent, message);
  check_settings(agent, message, message.params["update"]);
  sessions_.on_request_or_notification(agent, message);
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
  const JsonView kind = message.params["update"]["sessionUpdate"];
  require(findings::kGatedUpdate, capability_for_update(kind.string()), "the update " + describe(kind));
  if (!sessions_in_tool_call(message.params).empty())
    require(findings::kGatedUpdate, "subagents", "a tool call with session content");
  if (!has_offered("plan")) return;
  if (kind.string().starts_with("plan")) agent.saw(occasions::kPlan);
  if (kind.equals("plan"))
    agent.observe({findings::kUnnamedPlan, R"(it sent the update "plan" to a client that takes plan_update)"}, message,
                  kind);
}

}  // namespace plugboard::conformance::acp
