#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"

#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"

namespace plugboard::conformance::ora_ipc {
namespace {

using wire::JsonView;

// The checker never lets an agent act. A request with no id cannot be answered, so its turn is cancelled.
void refuse_permission(Probe& plugin, const Message& event, const std::string& session,
                       const dialects::PermissionRequest& request) {
  plugin.saw(kPermissionRequest);
  if (request.permission_id.empty()) {
    plugin.observe({findings::kPermissionId, R"(a permission_request has no "permissionId")"}, event,
                   event.params["event"]);
    plugin.answer(wire::encode_request(plugin.next_id(), spec::kCancel, spec::session_params(session)));
    return;
  }
  const std::string outcome =
      dialects::acp::choose_outcome(JsonView(request.permission), dialects::acp::Decision::reject);
  const std::string params = spec::permission_params(session, request.permission_id, outcome);
  plugin.answer(wire::encode_request(plugin.next_id(), spec::kPermission, params));
}

}  // namespace

std::string initialize_params(Probe& plugin, std::string_view session_id, int wire_version) {
  return spec::initialize_params(plugin.target().manifest, session_id, plugin.scratch(), wire_version);
}

void initialize(Probe& plugin) { plugin.succeed(spec::kInitialize, initialize_params(plugin)); }

std::string forward(Probe& plugin, const dialects::AgentRequest& request) {
  return plugin.request(spec::kForward, request.to_json());
}

void open_agent(Probe& plugin) {
  plugin.open();
  plugin.set_up([&] { plugin.succeed(spec::kConnect, "{}", kAgentPatience); });
}

std::string new_session(Probe& plugin) {
  const Message& reply = plugin.reply_to(
      forward(plugin, {"", "session/new", dialects::acp::new_session_params(plugin.scratch().string())}),
      kAgentPatience);
  const JsonView session = reply.result["response"]["sessionId"];
  if (session.is_string()) return session.string();
  // Ora's own tunnel keeps the agent's code only in the message.
  const auto [code, message] = reply.error.pick("code", "message");
  if (code.integer() == dialects::acp::kAuthenticationNeeded || message.string().find("-32000") != std::string::npos) {
    throw Interrupted{gap("the agent needs a login before it opens a session")};
  }
  Interrupted interrupted{expect_answer(false, "session/new", reply)};
  if (reply.result.present() && !reply.result["response"].present())
    interrupted.finding = {findings::kForwardShape, ""};
  throw Interrupted(interrupted);
}

void OraIpcConversation::open(Probe& plugin) {
  initialize(plugin);
  plugin.succeed(spec::kActivate, spec::reason_params(spec::reasons::kManualStart));
}

void OraIpcConversation::get_ready_for_work(Probe& plugin) {
  if (plugin.ledger().has(common::kUnknownMethodAnswered)) return;
  if (plugin.call(spec::kConnect, "{}", kAgentPatience).result["status"].present()) new_session(plugin);
}

// The session's id is the one text that every plugin must send back.
SafeCall OraIpcConversation::echo_request(Probe& plugin, std::string_view text) {
  return {std::string(spec::kInitialize), initialize_params(plugin, text)};
}

void OraIpcConversation::stop_politely(Probe& plugin) {
  plugin.call(spec::kDeactivate, spec::reason_params(spec::reasons::kManualStop));
  plugin.notify(spec::kExit);
}

void OraIpcConversation::send_random_message(Probe& plugin, MoveChoices& choices) {
  switch (choices.move(6)) {
    case 0: plugin.request(kUnknownMethod, choices.any_object()); return;
    case 1: plugin.request(choices.below(2) == 0 ? "ping" : spec::kConnect, "{}"); return;
    case 2:
      if (const SafeCall* call = choices.safe_call(plugin.options())) plugin.request(call->method, call->params);
      return;
    default: break;
  }
  const dialects::AgentRequest request = moves_.choose(plugin, choices);
  if (request.method == "session/cancel") {
    plugin.request(spec::kCancel, spec::session_params(request.session_id));
  } else {
    forward(plugin, request);
  }
}

void OraIpcConversation::on_sent(Probe& /*plugin*/, const Message& message) {
  if (message.kind() != wire::MessageKind::request) return;
  const auto request = dialects::AgentRequest::from_json(message.params);
  const bool opens_turn = message.method.equals(spec::kForward) && request && request->opens_turn();
  sent_[message.id.string()] = {.request = &message, .opens_turn = opens_turn};
}

void OraIpcConversation::on_received(Probe& plugin, const Message& message) {
  if (message.kind() == wire::MessageKind::response) return on_response(plugin, message, sent_.at(message.id.string()));
  if (message.kind() == wire::MessageKind::notification) {
    if (message.method.equals(spec::kEvent)) on_event(plugin, message);
    return;
  }
  if (!message.id.string().starts_with(spec::plugin_protocol().id_prefix)) {
    plugin.observe({findings::kOwnIds, fmt::format("its request has the id {}", describe(message.id))}, message,
                   message.id);
  }
  plugin.answer(common::listed_answer(plugin, message)
                    .value_or(wire::encode_error(message.id.raw(), wire::method_not_found(message.method.string()))));
}

void OraIpcConversation::on_response(Probe& plugin, const Message& response, Sent& sent) {
  sent.is_answered = true;
  const JsonView method = sent.request->method;
  const JsonView result = response.result;
  if (method.equals(spec::kForward)) return on_forward_response(plugin, response, sent);
  if (!result.present()) return;
  if (method.equals(spec::kInitialize)) {
    for (auto& finding : spec::check_initialize_result(result, sent.request->params)) {
      plugin.observe(std::move(finding), response, result);
    }
  } else if (method.equals(spec::kActivate)) {
    if (auto finding = spec::check_activate_result(result)) plugin.observe(std::move(*finding), response, result);
  } else if (method.equals(spec::kDeactivate) && !result.is_null()) {
    plugin.observe({findings::kDeactivateResult, "it answered $/deactivate with " + response.describe_answer()},
                   response, result);
  }
}

void OraIpcConversation::on_forward_response(Probe& plugin, const Message& response, const Sent& sent) {
  const auto [session, answer] = response.result.pick("agentSessionId", "response");
  const JsonView asked = sent.request->params["agentSessionId"];
  moves_.on_answer(sent.request->params["message"], answer);
  if (response.result.present() && !answer.present()) {
    plugin.observe({findings::kForwardShape, R"(the result of acp/forward has no "response")"}, response,
                   response.result);
  } else if (response.result.present() && !same_value(session, asked)) {
    plugin.observe({findings::kForwardSession,
                    fmt::format(R"(acp/forward was sent with the "agentSessionId" {}, but its result has {})",
                                describe(asked), describe(session))},
                   response, session);
  }
  if (!sent.opens_turn) return;
  if (!sent.last_event) {
    // A request that is refused outright has opened no stream.
    if (response.error.present() && !sent.has_events) return;
    return plugin.observe(
        {findings::kNoLastEvent, "it answered the acp/forward of a turn before any completed or error event"},
        response);
  }
  const JsonView event = sent.last_event->params["event"];
  const JsonView reason = answer["stopReason"];
  if (event["type"].equals("error") != response.error.present() ||
      (reason.is_string() && !same_value(reason, event["stopReason"]))) {
    plugin.observe({findings::kEndingsDiffer, fmt::format("the turn's last event is {}, but its acp/forward has {}",
                                                          describe(event), response.describe_answer())},
                   *sent.last_event, event);
  }
}

void OraIpcConversation::on_event(Probe& plugin, const Message& message) {
  const auto [session, request_id, json] = message.params.pick("agentSessionId", "requestId", "event");
  const auto found = sent_.find(request_id.string());
  if (found == sent_.end() || !found->second.request->method.equals(spec::kForward)) {
    return plugin.break_off(
        {findings::kEventRequest,
         fmt::format(R"(an acp/event has the "requestId" {}, which no acp/forward had)", describe(request_id))},
        message, request_id);
  }
  Sent& turn = found->second;
  const auto read = spec::read_event(json, "");
  if (const auto* finding = std::get_if<wire::Finding>(&read)) return plugin.break_off(*finding, message, json);
  const auto& event = std::get<dialects::TurnEvent>(read);

  const JsonView asked = turn.request->params["agentSessionId"];
  if (!same_value(session, asked)) {
    plugin.observe({findings::kEventSession, fmt::format(R"(an event of the session {} has the "agentSessionId" {})",
                                                         describe(asked), describe(session))},
                   message, session);
  }
  // A last event that trails the response has been reported already, as missing.
  if (turn.last_event || (turn.is_answered && !dialects::ends_turn(event))) {
    return plugin.observe({findings::kEventAfterEnd, "it sent an event for a turn that had ended"}, message, json);
  }
  turn.has_events = true;
  if (dialects::ends_turn(event)) turn.last_event = &message;

  if (const auto* request = std::get_if<dialects::PermissionRequest>(&event))
    refuse_permission(plugin, message, asked.string(), *request);
}

}  // namespace plugboard::conformance::ora_ipc
