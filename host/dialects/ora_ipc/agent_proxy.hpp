#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::dialects::ora_ipc {

// The agent behind an agent plugin, reached through the `acp/*` methods.
class AgentProxy final : public Agent, public std::enable_shared_from_this<AgentProxy> {
 public:
  AgentProxy(std::shared_ptr<rpc::Connection> connection, rpc::Deadline call_deadline);

  void connect(ReplyHandler on_reply) override;
  void forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) override;
  void cancel(const std::string& session_id, ReplyHandler on_reply) override;
  void answer_permission(const std::string& session_id, const std::string& permission_id, std::string_view outcome,
                         ReplyHandler on_reply) override;

  // Takes the params of an `acp/event`. False if it belongs to no open turn.
  bool deliver_event(wire::JsonView params);

 private:
  struct Turn {
    std::string session_id;
    TurnHandler on_event;  // Empty once the last event has been delivered.
    rpc::Connection::CallId call = 0;
  };

  std::optional<rpc::Connection::CallId> call(std::string_view method, std::string_view params,
                                              std::optional<rpc::Deadline> deadline, ReplyHandler on_reply);
  void end_turn(Turn& turn, TurnEvent last);

  std::shared_ptr<rpc::Connection> connection_;
  rpc::Deadline call_deadline_;
  std::map<rpc::Connection::CallId, std::shared_ptr<Turn>> turns_;
};

}  // namespace plugboard::dialects::ora_ipc
