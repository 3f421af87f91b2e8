#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plugboard/dialects/turn_owner.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::dialects::ora_ipc {

// The agent behind an agent plugin, reached through the `acp/*` methods.
class AgentProxy final : public TurnOwner, public std::enable_shared_from_this<AgentProxy> {
 public:
  AgentProxy(std::shared_ptr<rpc::Connection> connection, rpc::Deadline call_deadline);

  void connect(ReplyHandler on_reply) override;

  // Takes the params of an `acp/event`. False if that is to be passed on as a notification.
  bool deliver_event(wire::JsonView params);
  // The same for any notification. Whoever uses this calls `expect_introduction` first.
  bool deliver(const wire::Envelope& notification);
  // Treats the plugin as a stranger's tunnel until it says that it is one of ours.
  void expect_introduction() { is_own_tunnel_ = false; }

 private:
  std::weak_ptr<TurnOwner> weak_owner() override { return weak_from_this(); }
  std::optional<rpc::Connection::CallId> send_request(const AgentRequest& request, const rpc::CallOptions& options,
                                                      ReplyHandler on_reply) override;
  void send_cancel(const std::string& session_id, Cancel kind, ReplyHandler on_reply) override;
  void send_answer(const OpenPermission& permission, std::string_view outcome, ReplyHandler on_reply) override;

  std::optional<rpc::Connection::CallId> call(const rpc::CallOptions& options, std::string_view method,
                                              std::string_view params, ReplyHandler on_reply);
  void control(std::string_view method, std::string_view params, ReplyHandler on_reply);
  Failure read_error(Failure failure);
  [[nodiscard]] bool wants_login(const Failure& failure) const;
  // Passes a reply on, as `auth_required` if it asks for a login. It may have to wait for the ways to log in.
  void explain_login(Result<Reply> reply, ReplyHandler on_reply);
  void on_agent_ended(wire::JsonView error);

  bool is_own_tunnel_ = true;
  std::string last_error_code_;
  std::optional<Failure> agent_failure_;
  std::optional<std::string> connected_;  // The result of `acp/connect`, once it is needed.
  std::vector<std::pair<Result<Reply>, ReplyHandler>> held_for_connect_;  // In wire order.
};

}  // namespace plugboard::dialects::ora_ipc
