#include "plugboard/dialects/agent.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects {

using wire::JsonView;
using wire::ObjectWriter;

std::int64_t Error::code() const {
  return JsonView(failure.rpc)["code"].integer().value_or(wire::error_codes::kInternalError);
}

std::string Error::message() const {
  return failure.rpc.empty() ? failure.message : JsonView(failure.rpc)["message"].string();
}

bool ends_turn(const TurnEvent& event) {
  return std::holds_alternative<Completed>(event) || std::holds_alternative<Error>(event);
}

std::size_t size_of(const TurnEvent& event) {
  if (const auto* update = std::get_if<SessionUpdate>(&event)) return update->update.size();
  if (const auto* request = std::get_if<PermissionRequest>(&event)) return request->permission.size();
  if (const auto* error = std::get_if<Error>(&event)) return error->failure.message.size() + error->failure.rpc.size();
  return std::get<Completed>(event).stop_reason.size();
}

std::string to_json(const TurnEvent& event) {
  ObjectWriter json;
  if (const auto* update = std::get_if<SessionUpdate>(&event)) {
    json.string("type", "session_update").json("update", update->update);
  } else if (const auto* request = std::get_if<PermissionRequest>(&event)) {
    json.string("type", "permission_request").string("permissionId", request->permission_id);
    json.json("permission", request->permission);
  } else if (const auto* completed = std::get_if<Completed>(&event)) {
    json.string("type", "completed").string("stopReason", completed->stop_reason);
  } else {
    const auto& error = std::get<Error>(event);
    json.string("type", "error").integer("code", error.code()).string("message", error.message());
    json.json("data", JsonView(error.failure.rpc)["data"].raw());
  }
  return json.finish();
}

TurnEvent last_event(const Result<Reply>& reply) {
  if (!reply) return Error{reply.failure()};
  // A load has no stop reason.
  const JsonView reason = JsonView(reply->result)["response"]["stopReason"];
  return Completed{reason.is_string() ? reason.string() : "end_turn"};
}

Result<AgentRequest> AgentRequest::from_json(JsonView json) {
  const auto wrong = [](std::string_view name, std::string_view expected, JsonView value) {
    return invalid_request(must_be(name, expected, value));
  };
  const auto [session, message] = json.pick("agentSessionId", "message");
  if (session.has_value() && !session.is_string()) return wrong("agentSessionId", "a string", session);
  if (!message.is_object()) return wrong("message", "an object", message);
  const auto [method, params] = message.pick("method", "params");
  if (method.string().empty()) return wrong("message.method", "a non-empty string", method);
  if (params.has_value() && !params.is_object()) return wrong("message.params", "an object", params);
  return AgentRequest{session.string(), method.string(), params.has_value() ? std::string(params.raw()) : ""};
}

std::string AgentRequest::to_json() const {
  return ObjectWriter()
      .string("agentSessionId", session_id)
      .json("message", ObjectWriter().string("method", method).json("params", params).finish())
      .finish();
}

AgentRequest AgentRequest::prompt(std::string session_id, std::string_view content) {
  std::string params = ObjectWriter().string("sessionId", session_id).json("prompt", content).finish();
  return {std::move(session_id), std::string(acp::kPrompt), std::move(params)};
}

bool AgentRequest::opens_turn() const { return acp::is_turn_method(method); }

std::string AgentRequest::target_session() const {
  const JsonView named = wire::view_if_valid(params)["sessionId"];
  return named.is_string() ? named.string() : session_id;
}

std::optional<Failure> check_session_id(std::string_view id) {
  constexpr std::size_t kLongest = 4096;
  if (id.size() <= kLongest) return std::nullopt;
  return invalid_request(fmt::format("a session's id may have {} bytes, but this has {}", kLongest, id.size()));
}

std::optional<Failure> AgentRequest::check() const {
  if (auto failure = check_session_id(session_id)) return failure;
  const auto finding = params.empty() ? std::nullopt : wire::scan(params);
  if (!finding) return check_session_id(target_session());
  return invalid_request("the params cannot be read: " + rpc::describe(*finding));
}

std::optional<rpc::Deadline> forward_deadline(const AgentRequest& request, rpc::Deadline call) {
  return request.method == acp::kPrompt ? std::nullopt : std::optional(call);
}

rpc::Deadline cancel_deadline(rpc::Deadline call) { return {call.length, "call-timeout, counted from the cancel"}; }

Failure unknown_permission(std::string_view permission_id) {
  return refusal(FailureKind::not_found, "permission_not_found",
                 fmt::format("that session has no open permission request {}: it may have been answered, cancelled or "
                             "rejected after permission-timeout",
                             wire::quote(permission_id)));
}

Failure session_busy(std::string_view session_id) {
  return refusal(
      FailureKind::wrong_state, "session_busy",
      fmt::format("session {} is in the middle of a turn; wait for it to end, or cancel it", wire::quote(session_id)));
}

}  // namespace plugboard::dialects
