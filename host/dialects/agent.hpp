#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "plugboard/rpc/connection.hpp"
#include "plugboard/rpc/result.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects {

// The events of a turn. Exactly one Completed or Error ends it.
struct SessionUpdate {
  std::string update;  // JSON, as the agent sent it.
};
struct PermissionRequest {
  std::string permission_id;
  std::string permission;  // JSON: the params of the agent's request.
};
struct Completed {
  std::string stop_reason;
};
struct Error {
  Failure failure;

  // The agent's own error code if it gave one, else -32603.
  [[nodiscard]] std::int64_t code() const;
  [[nodiscard]] std::string message() const;
};
using TurnEvent = std::variant<SessionUpdate, PermissionRequest, Completed, Error>;
using TurnHandler = std::function<void(TurnEvent)>;

bool ends_turn(const TurnEvent& event);
// The bytes of its text.
std::size_t size_of(const TurnEvent& event);
// The event as a JSON object tagged with "type".
std::string to_json(const TurnEvent& event);
// The event that ends a turn, given the reply to its `Agent::forward`.
TurnEvent last_event(const Result<Reply>& reply);

// Who answers an agent's permission requests: the client of the turn, or the host, always in the same way.
enum class PermissionPolicy { ask, allow, reject };

// The host has answered a permission request itself.
struct PermissionDecided {
  std::string session_id;
  std::string permission_id;
  std::string permission;  // JSON, as is `outcome`.
  std::string outcome;
  std::string_view reason;   // "policy", "timeout", "limit" or "cancelled".
  std::string turn_id = {};  // Empty outside a turn.
};

// A permission request that nobody has answered yet.
struct WaitingPermission {
  std::string session_id;
  std::string permission_id;
  std::string permission;  // JSON.
  std::string turn_id;     // Empty outside a turn.
  std::chrono::system_clock::time_point asked_at;
};

// The host keeps such ids, outside its total of memory, and so limits their length.
std::optional<Failure> check_session_id(std::string_view id);

// An ACP request on its way to an agent.
struct AgentRequest {
  std::string session_id;
  std::string method;
  std::string params;  // JSON, or empty.

  // From `{agentSessionId, message: {method, params}}`, and back.
  static Result<AgentRequest> from_json(wire::JsonView json);
  [[nodiscard]] std::string to_json() const;
  // `content` is a JSON array of ACP content blocks.
  static AgentRequest prompt(std::string session_id, std::string_view content);

  // Whether the agent sends a session's updates while it works on this.
  [[nodiscard]] bool opens_turn() const;
  // The session that the agent will act on: the one in `params`, where there is one.
  [[nodiscard]] std::string target_session() const;
  // Why it cannot be sent, if its params are not JSON.
  [[nodiscard]] std::optional<Failure> check() const;
};

// An ACP agent, however it is reached. The results are those of ora-ipc's `acp/*` methods.
class Agent {
 public:
  virtual ~Agent() = default;

  virtual void connect(ReplyHandler on_reply) = 0;
  // `on_event` is used only if the request opens a turn; the turn's last event then comes before `on_reply`.
  // A prompt has no deadline until it is cancelled.
  virtual void forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) = 0;
  virtual void cancel(const std::string& session_id, ReplyHandler on_reply) = 0;
  // `outcome` is JSON, as in ACP.
  virtual void answer_permission(const std::string& session_id, const std::string& permission_id,
                                 std::string_view outcome, ReplyHandler on_reply) = 0;
};

// The deadline of a forwarded request, and the one that a turn gets once it is cancelled.
std::optional<rpc::Deadline> forward_deadline(const AgentRequest& request, rpc::Deadline call);
rpc::Deadline cancel_deadline(rpc::Deadline call);

inline constexpr std::string_view kCancelledOutcome = R"({"outcome":"cancelled"})";
Failure unknown_permission(std::string_view permission_id);
Failure session_busy(std::string_view session_id);

}  // namespace plugboard::dialects
