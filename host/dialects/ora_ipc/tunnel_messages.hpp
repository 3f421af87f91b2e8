#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/wire/finding.hpp"

// How an agent's traffic looks between an agent plugin and its host, for both of them.
namespace plugboard::dialects::ora_ipc {

inline constexpr std::string_view kConnect = "acp/connect";
inline constexpr std::string_view kForward = "acp/forward";
inline constexpr std::string_view kCancel = "acp/cancel";
inline constexpr std::string_view kPermission = "acp/permission";
inline constexpr std::string_view kEvent = "acp/event";
// Carries `{method, params}`: a notification that the agent sent outside a turn.
inline constexpr std::string_view kAgentNotification = "acp/notification";

namespace findings {
inline constexpr std::string_view kEventShape = "agent/event/shape";
}

std::string session_params(std::string_view session_id);
std::string permission_params(std::string_view session_id, std::string_view permission_id, std::string_view outcome);

// `request_id` is JSON.
std::string event_params(std::string_view session_id, std::string_view request_id, const TurnEvent& event);
// Reads the `event` member. `peer` names the plugin in the message of an Error.
std::variant<TurnEvent, wire::Finding> read_event(wire::JsonView event, std::string_view peer);

// The error object for a failure in the plugin. The agent's own error passes unchanged. Any other keeps its kind, code
// and outcome in `data.plugboard`, from which `from_tunnel_error` restores them.
std::string to_tunnel_error(const Failure& failure);
Failure from_tunnel_error(Failure failure);

}  // namespace plugboard::dialects::ora_ipc
