#pragma once

#include <memory>
#include <string>

#include "plugboard/dialects/acp/offer.hpp"
#include "plugboard/dialects/driver.hpp"
#include "plugboard/dialects/turn_owner.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::dialects::acp {

class ClientServices;

// The client side of ACP, on any connection. It routes by session and reads nothing else of the content, so unknown
// methods, fields and update kinds pass through.
//
// Make a connection with `handlers()`, `attach` it, and let `initialize` succeed before using the rest.
class Client final : public TurnOwner, public std::enable_shared_from_this<Client> {
 public:
  // How the commands of terminals are started.
  struct Launcher {
    std::shared_ptr<const process::Guardian> guardian;
    std::function<process::Command()> command;  // The agent's own, for its environment.
  };

  // `on_notification` gets what the agent sends outside a turn.
  Client(EventLoop& loop, rpc::Deadline call_deadline, NotificationHandler on_notification);

  // Before `initialize`.
  void offer(const Offer& offered, Launcher launcher);
  rpc::Connection::Handlers handlers();
  void attach(std::shared_ptr<rpc::Connection> connection) { connection_ = std::move(connection); }
  void initialize(rpc::Deadline deadline, DoneHandler done);

  void connect(ReplyHandler on_reply) override;
  // How to log in, if that is what the agent's error asks for.
  [[nodiscard]] std::optional<std::string> login_advice(const Failure& failure) const;
  // The reply, with such a failure made `auth_required`. This client's own replies are so already.
  [[nodiscard]] Result<Reply> with_login_advice(Result<Reply> reply) const;
  // For a request that is made on the connection directly. The result takes the place of `on_reply`.
  [[nodiscard]] ReplyHandler observe(std::string_view method, std::string_view params, ReplyHandler on_reply);

 private:
  std::weak_ptr<TurnOwner> weak_owner() override { return weak_from_this(); }
  std::optional<rpc::Connection::CallId> send_request(const AgentRequest& request, const rpc::CallOptions& options,
                                                      ReplyHandler on_reply) override;
  void send_cancel(const std::string& session_id, Cancel kind, ReplyHandler on_reply) override;
  void send_answer(const OpenPermission& permission, std::string_view outcome, ReplyHandler on_reply) override;
  void send_withdrawal(const OpenPermission& permission) override;

  void on_notification(const wire::Envelope& notification);
  void on_damaged_notification(const wire::Envelope& partial, const Failure& why);
  void on_request(const wire::Envelope& request);
  [[nodiscard]] Result<Reply> initialize_reply() const;

  NotificationHandler publish_;
  Reply initialized_;
  std::string capabilities_ = "{}";
  std::shared_ptr<ClientServices> services_;  // Null if it offers none, or the connection has ended.
};

}  // namespace plugboard::dialects::acp
