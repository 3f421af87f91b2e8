#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/dialects/driver.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::dialects::acp {

// The client side of ACP, on any connection. It routes by session and reads nothing else of the content, so unknown
// methods, fields and update kinds pass through.
//
// Make a connection with `handlers()`, `attach` it, and let `initialize` succeed before using the rest.
class Client final : public Agent, public std::enable_shared_from_this<Client> {
 public:
  // `on_notification` gets what the agent sends outside a turn.
  Client(EventLoop& loop, rpc::Deadline call_deadline, NotificationHandler on_notification);

  rpc::Connection::Handlers handlers();
  void attach(std::shared_ptr<rpc::Connection> connection) { connection_ = std::move(connection); }
  void initialize(rpc::Deadline deadline, DoneHandler done);

  void connect(ReplyHandler on_reply) override;
  void forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) override;
  void cancel(const std::string& session_id, ReplyHandler on_reply) override;
  void answer_permission(const std::string& session_id, const std::string& permission_id, std::string_view outcome,
                         ReplyHandler on_reply) override;

  // Ends a session's turn with an error now, and asks the agent to stop working on it.
  void abort_turn(const std::string& session_id, const Failure& why);

 private:
  struct Turn {
    TurnHandler on_event;
    std::optional<rpc::Connection::CallId> call = {};
    std::map<std::string, std::string> open_permissions = {};  // Our id, to the id of the agent's request.
    bool cancelled = false;
  };

  std::shared_ptr<Turn> find_turn(const std::string& session_id) const;
  void on_notification(const wire::Envelope& notification);
  void on_damaged_notification(const wire::Envelope& partial, const Failure& why);
  void on_request(const wire::Envelope& request);
  std::optional<Failure> send_cancel(const std::string& session_id);
  void withdraw_permissions(Turn& turn);
  void send_outcome(std::string_view request_id, std::string_view outcome);
  void reply_later(ReplyHandler on_reply, std::string result, const std::optional<Failure>& failure);

  EventLoop& loop_;
  rpc::Deadline call_deadline_;
  NotificationHandler publish_;
  std::shared_ptr<rpc::Connection> connection_;
  Reply connected_;
  std::map<std::string, std::shared_ptr<Turn>> turns_;
  std::uint64_t permissions_asked_ = 0;
};

}  // namespace plugboard::dialects::acp
