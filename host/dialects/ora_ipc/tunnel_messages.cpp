#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "plugboard/rpc/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::ora_ipc {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::array<std::pair<FailureKind, std::string_view>, 7> kKindNames{{{FailureKind::plugin, "plugin"},
                                                                              {FailureKind::bad_request, "bad_request"},
                                                                              {FailureKind::not_found, "not_found"},
                                                                              {FailureKind::wrong_state, "wrong_state"},
                                                                              {FailureKind::too_large, "too_large"},
                                                                              {FailureKind::busy, "busy"},
                                                                              {FailureKind::deadline, "deadline"}}};

wire::Finding wrong(std::string_view member, std::string_view expected, JsonView value) {
  return {findings::kEventShape, fmt::format("in an {}, {}", kEvent, must_be(member, expected, value))};
}

}  // namespace

std::string session_params(std::string_view session_id) {
  return ObjectWriter().string("agentSessionId", session_id).finish();
}

std::string give_up_params(std::string_view session_id) {
  return ObjectWriter().string("agentSessionId", session_id).boolean("giveUp", true).finish();
}

std::string permission_params(std::string_view session_id, std::string_view permission_id, std::string_view outcome) {
  return ObjectWriter()
      .string("agentSessionId", session_id)
      .string("permissionId", permission_id)
      .json("outcome", outcome)
      .finish();
}

std::string event_params(std::string_view session_id, std::string_view request_id, const TurnEvent& event) {
  std::string json;
  if (const auto* error = std::get_if<Error>(&event)) {
    Error carried = *error;
    carried.failure.rpc = to_tunnel_error(error->failure);
    json = to_json(carried);
  } else {
    json = to_json(event);
  }
  return ObjectWriter().string("agentSessionId", session_id).json("requestId", request_id).json("event", json).finish();
}

std::variant<TurnEvent, wire::Finding> read_event(JsonView event, std::string_view peer) {
  auto read = read_plain_event(event, peer);
  if (auto* error = std::get_if<Error>(std::get_if<TurnEvent>(&read)))
    error->failure = from_tunnel_error(std::move(error->failure));
  return read;
}

std::variant<TurnEvent, wire::Finding> read_plain_event(JsonView event, std::string_view peer) {
  const auto [type, update] = event.pick("type", "update");
  if (type.equals("session_update")) {
    if (!update.is_object()) return wrong("event.update", "an object", update);
    return SessionUpdate{std::string(update.raw())};
  }
  if (type.equals("permission_request")) {
    const auto [id, permission] = event.pick("permissionId", "permission");
    if (!permission.is_object()) return wrong("event.permission", "an object", permission);
    return PermissionRequest{id.string(), std::string(permission.raw())};
  }
  if (type.equals("completed")) {
    const JsonView reason = event["stopReason"];
    if (!reason.is_string()) return wrong("event.stopReason", "a string", reason);
    return Completed{reason.string()};
  }
  if (!type.equals("error")) return wrong("event.type", "session_update, permission_request, completed or error", type);
  const auto [code, message, data] = event.pick("code", "message", "data");
  if (!code.integer()) return wrong("event.code", "an integer", code);
  if (!message.is_string()) return wrong("event.message", "a string", message);
  std::string error = wire::error_object(*code.integer(), message.string(), data.raw());
  std::string words = fmt::format("{} ended the turn with {}", peer, rpc::describe_error(JsonView(error)));
  return Error{{FailureKind::plugin, std::string(failure_codes::kRpcError), std::move(words), Outcome::completed,
                std::move(error)}};
}

std::string to_tunnel_error(const Failure& failure) {
  const auto [code, message, data] = JsonView(failure.rpc).pick("code", "message", "data");
  ObjectWriter details;
  if (data["plugboard"].present()) {
    // As a string, since that adds nothing to its depth.
    details.string("agentError", failure.rpc);
    return wire::error_object(code.integer().value_or(0), message.string(),
                              ObjectWriter().json("plugboard", details.finish()).finish());
  }
  if (!failure.rpc.empty()) return failure.rpc;
  for (const auto& [kind, name] : kKindNames) {
    if (kind == failure.kind) details.string("kind", name);
  }
  details.string("code", failure.code).string("outcome", to_string(failure.outcome.value_or(Outcome::not_started)));
  const bool callers_fault = failure.kind == FailureKind::bad_request || failure.kind == FailureKind::not_found;
  return wire::error_object(callers_fault ? wire::error_codes::kInvalidParams : wire::error_codes::kInternalError,
                            failure.message, ObjectWriter().json("plugboard", details.finish()).finish());
}

Failure from_tunnel_error(Failure failure) {
  const JsonView error(failure.rpc);
  const auto [kind, code, outcome, wrapped] = error["data"]["plugboard"].pick("kind", "code", "outcome", "agentError");
  if (std::string original = wrapped.string(); wire::view_if_valid(original).is_object()) {
    failure.rpc = std::move(original);
    return failure;
  }
  if (!code.is_string()) return failure;
  for (const auto& [known, name] : kKindNames) {
    if (kind.equals(name)) failure.kind = known;
  }
  for (const Outcome known : {Outcome::not_started, Outcome::outcome_unknown}) {
    if (outcome.equals(to_string(known))) failure.outcome = known;
  }
  failure.code = wire::printable(code.string(), 80);
  failure.message = wire::printable(error["message"].string(), 8192);
  return failure;
}

Failure from_foreign_error(Failure failure) {
  if (JsonView(failure.rpc)["data"]["plugboard"]["outcome"].equals(to_string(Outcome::outcome_unknown)))
    failure.outcome = Outcome::outcome_unknown;
  return failure;
}

}  // namespace plugboard::dialects::ora_ipc
