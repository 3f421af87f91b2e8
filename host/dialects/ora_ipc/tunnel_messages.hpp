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
// A tunnel of ours sends this notification once it is active. It promises that no agent can forge its own errors.
inline constexpr std::string_view kTunnel = "acp/tunnel";
// With this request the host asks such a tunnel for the two notifications below.
inline constexpr std::string_view kSubscribe = "acp/subscribe";
// `{agentSessionId, event}`: a permission request outside a turn.
inline constexpr std::string_view kOutsideEvent = "acp/outside_event";
// `{error}`: the agent has ended, or never started.
inline constexpr std::string_view kEnded = "acp/ended";

namespace findings {
inline constexpr std::string_view kEventShape = "agent/event/shape";
}

std::string session_params(std::string_view session_id);
std::string give_up_params(std::string_view session_id);
std::string permission_params(std::string_view session_id, std::string_view permission_id, std::string_view outcome);

// `request_id` is JSON.
std::string event_params(std::string_view session_id, std::string_view request_id, const TurnEvent& event);
// Reads the `event` member. `peer` names the plugin in the message of an Error.
std::variant<TurnEvent, wire::Finding> read_event(wire::JsonView event, std::string_view peer);
// The same, with an Error as the plugin wrote it.
std::variant<TurnEvent, wire::Finding> read_plain_event(wire::JsonView event, std::string_view peer);

// The error object for a failure in the plugin. It keeps its kind, code and outcome in `data.plugboard`, from which
// `from_tunnel_error` restores them. The agent's own error passes unchanged, unless it has that member: then it travels
// inside it.
std::string to_tunnel_error(const Failure& failure);
Failure from_tunnel_error(Failure failure);
// For a plugin that may pass on whatever its agent writes. It is believed only when it says that it knows no outcome.
Failure from_foreign_error(Failure failure);

}  // namespace plugboard::dialects::ora_ipc
