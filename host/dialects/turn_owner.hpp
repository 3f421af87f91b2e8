#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/rpc/event_log.hpp"

namespace plugboard::dialects {

struct Turn;
using TurnLog = rpc::EventLog<TurnEvent>;

struct OpenPermission {
  std::string session_id;
  PermissionRequest request;  // Under the id by which the agent's side knows it.
  std::unique_ptr<process::Timer> timer = {};
  process::Claim memory = {};
  std::chrono::system_clock::time_point asked_at = std::chrono::system_clock::now();
};
// By an id of our own making, since agents reuse theirs and a stale answer must never approve a new request.
using OpenPermissions = std::map<std::string, OpenPermission>;

struct TurnCaller {
  ReplyHandler on_reply;  // After the last event.
  TurnHandler on_event = {};
  DoneHandler on_begun = {};  // Once the request is on its way, or with why it never will be.
  std::shared_ptr<CallHandle> handle = {};
  bool publishes_events = false;
  // The prompt was a plain call, whose caller also gets the notifications that the dialect makes of its events.
  bool keeps_notifications = false;
  std::string turn_id = {};  // If the caller has to know it beforehand.
};

struct TurnSettings {
  PermissionPolicy permissions = PermissionPolicy::ask;
  std::optional<Duration> permission_timeout = {};
  // Gets the events of the turns that publish theirs, and permission requests that come outside a turn. Without it,
  // those requests are answered as cancelled.
  std::function<void(const std::string& session_id, const std::string& turn_id, TurnEvent)> publish = {};
  std::function<void(PermissionDecided)> on_decided = {};
  // For `authenticate`, which may wait for a person, if it is longer than that of other calls.
  Duration login_timeout = {};
};

// The one owner of an agent's turns and permission requests. A session has one turn at a time, and each permission
// request gets one answer. A subclass only carries messages.
class TurnOwner : public Agent {
 public:
  // The agent itself if it is one, and else one that speaks through it.
  static std::shared_ptr<TurnOwner> of(EventLoop& loop, const std::shared_ptr<Agent>& agent);
  static std::shared_ptr<TurnOwner> over(EventLoop& loop, std::shared_ptr<Agent> agent);

  void configure(TurnSettings settings) { settings_ = std::move(settings); }

  // Takes any request. Only one that opens a turn has a log, and uses more of `caller` than its reply and handle.
  std::shared_ptr<TurnLog> submit(AgentRequest request, TurnCaller caller);
  void forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) final;
  void cancel(const std::string& session_id, ReplyHandler on_reply) final;
  // Ends a session's turn with an error now, and asks the agent to stop working on it.
  void abort_turn(const std::string& session_id, const Failure& why);
  [[nodiscard]] bool has_turn(const std::string& session_id) const { return turns_.contains(session_id); }

  // These are in turn_permissions.cpp.
  // The request to put to the client. Nothing if it has been answered at once.
  std::optional<PermissionRequest> open_permission(const std::string& session_id, PermissionRequest request);
  void answer_permission(const std::string& session_id, const std::string& permission_id, std::string_view outcome,
                         ReplyHandler on_reply) final;
  // Our id for an open request, given that or the one that the agent's side has for it.
  [[nodiscard]] std::optional<std::string> find_permission(const std::string& session_id,
                                                           const std::string& either_id) const;
  void withdraw_permissions(const std::string& session_id);
  [[nodiscard]] std::vector<WaitingPermission> waiting_permissions() const;

 protected:
  TurnOwner(EventLoop& loop, rpc::Deadline call_deadline) : loop_(loop), call_deadline_(call_deadline) {}

  virtual std::weak_ptr<TurnOwner> weak_owner() = 0;
  // The result is `{agentSessionId, response}`. The id is that of the call on `connection_`, if there is one.
  virtual std::optional<rpc::Connection::CallId> send_request(const AgentRequest& request,
                                                              const rpc::CallOptions& options,
                                                              ReplyHandler on_reply) = 0;
  // `give_up` also says that the host has ended the turn, so that the session is free whatever the agent does.
  enum class Cancel { ask, give_up };
  virtual void send_cancel(const std::string& session_id, Cancel kind, ReplyHandler on_reply) = 0;
  virtual void send_answer(const OpenPermission& permission, std::string_view outcome, ReplyHandler on_reply) = 0;
  // For a request whose turn is cancelled or over. By default the agent's side answers that by itself.
  virtual void send_withdrawal(const OpenPermission& /*permission*/) {}

  // Null if there is none.
  [[nodiscard]] std::shared_ptr<Turn> find_turn(const std::string& session_id) const;
  [[nodiscard]] std::shared_ptr<Turn> find_turn(rpc::Connection::CallId call) const;
  [[nodiscard]] std::shared_ptr<Turn> find_only_turn() const;
  void receive(Turn& turn, TurnEvent event);
  void receive_permission(const std::string& session_id, PermissionRequest request);
  void reply_later(ReplyHandler on_reply, Result<Reply> reply) const;

  EventLoop& loop_;
  rpc::Deadline call_deadline_;
  std::shared_ptr<rpc::Connection> connection_;

 private:
  [[nodiscard]] rpc::Deadline deadline_for(std::string_view method) const;
  std::shared_ptr<TurnLog> open_turn(const std::shared_ptr<Turn>& turn);
  void follow(Turn& turn);
  void begin(const std::shared_ptr<Turn>& turn);
  void refuse(const std::shared_ptr<Turn>& turn, Failure why);
  void on_handle_cancelled(const std::shared_ptr<Turn>& turn);
  void on_answer(Turn& turn, Result<Reply> reply);
  void end(Turn& turn, TurnEvent last);
  void note_cancelled(const std::string& session_id);

  OpenPermissions& permissions_with(const std::string& session_id, const std::string& permission_id);
  void withdraw(OpenPermissions& permissions, const std::string& session_id);
  void decide(const std::string& id, const OpenPermission& permission, std::string outcome, std::string_view reason);

  TurnSettings settings_;
  std::map<std::string, std::shared_ptr<Turn>> turns_;  // Open and cancelled ones, by session.
  std::map<rpc::Connection::CallId, std::shared_ptr<Turn>> turns_by_call_;
  OpenPermissions permissions_outside_turns_;
  std::deque<std::string> cancelled_sessions_;  // The latest that have had no turn since their cancel.
};

// `{agentSessionId, response}` around the result, if there is one.
Result<Reply> as_forwarded(const std::string& session_id, Result<Reply> reply);

}  // namespace plugboard::dialects
