#pragma once

#include <map>
#include <string>

#include "plugboard/conformance/agent_moves.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"

namespace plugboard::conformance::ora_ipc {

namespace spec = dialects::ora_ipc;

inline constexpr std::string_view kSessionId = "plugboard-check-session";

// What only a whole conversation shows.
namespace findings {
inline constexpr std::string_view kOwnIds = "jsonrpc/id/plugin-prefix";
inline constexpr std::string_view kDeactivateResult = "lifecycle/deactivate/result-null";
inline constexpr std::string_view kConnectShape = "agent/connect/shape";
inline constexpr std::string_view kForwardShape = "agent/forward/shape";
inline constexpr std::string_view kForwardSession = "agent/forward/echoes-session";
inline constexpr std::string_view kEventRequest = "agent/event/request-id";
inline constexpr std::string_view kEventSession = "agent/event/session-id";
inline constexpr std::string_view kPermissionId = "agent/event/permission-id";
inline constexpr std::string_view kNoLastEvent = "agent/turn/last-event";
inline constexpr std::string_view kEventAfterEnd = "agent/turn/nothing-after-last-event";
inline constexpr std::string_view kEndingsDiffer = "agent/turn/endings-agree";
}  // namespace findings

inline constexpr std::string_view kPermissionRequest = "request for permission";  // An occasion.

class OraIpcConversation final : public Conversation {
 public:
  void open(Probe& plugin) override;
  void get_ready_for_work(Probe& plugin) override;
  SafeCall echo_request(Probe& plugin, std::string_view text) override;
  void stop_politely(Probe& plugin) override;
  void on_sent(Probe& plugin, const Message& message) override;
  void on_received(Probe& plugin, const Message& message) override;
  void send_random_message(Probe& plugin, MoveChoices& choices) override;

 private:
  struct Sent {
    const Message* request;
    bool opens_turn = false;
    const Message* last_event = nullptr;
    bool has_events = false;
    bool is_answered = false;
  };

  void on_response(Probe& plugin, const Message& response, Sent& sent);
  void on_forward_response(Probe& plugin, const Message& response, const Sent& sent);
  void on_event(Probe& plugin, const Message& message);

  std::map<std::string, Sent> sent_;  // By id.
  AgentMoves moves_;
};

std::string initialize_params(Probe& plugin, std::string_view session_id = kSessionId,
                              int wire_version = spec::kWireVersion);
void initialize(Probe& plugin);

// Sends an acp/forward, and returns its id.
std::string forward(Probe& plugin, const dialects::AgentRequest& request);
// Opens the plugin and waits for its agent.
void open_agent(Probe& plugin);
// Throws Interrupted if there is none; as a skip if the agent needs a login.
std::string new_session(Probe& plugin);

}  // namespace plugboard::conformance::ora_ipc
