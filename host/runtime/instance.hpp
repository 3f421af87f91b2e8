#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/driver.hpp"
#include "plugboard/runtime/agent_sessions.hpp"
#include "plugboard/runtime/event_hub.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

// One started plugin. Get one from a Host.
//
// Every call ends exactly once, on a later turn of the loop, and is never retried. A call on an instance that is only
// initialised activates it first. `params`, `content` and `outcome` are JSON; empty `params` are left out.
class Instance : public std::enable_shared_from_this<Instance> {
 public:
  struct Services {
    EventLoop& loop;
    std::shared_ptr<const HostOptions> options;
    std::shared_ptr<const process::Guardian> guardian;
    std::function<void(Instance&)> on_state_change;
  };

  Instance(Services services, dialects::Manifest manifest);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::string& session_id() const { return session_id_; }
  [[nodiscard]] const dialects::Manifest& manifest() const { return *manifest_; }
  [[nodiscard]] State state() const { return state_; }
  // Why it failed, if it has.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  // 0 if there is no process.
  [[nodiscard]] int pid() const;
  // The last of its stderr.
  [[nodiscard]] std::vector<std::string> logs() const { return log_->last_lines(); }
  // Starts with the current state, and ends once the instance has stopped or failed.
  [[nodiscard]] std::shared_ptr<EventStream> events() { return events_.subscribe({state_, failure_}); }

  void initialize(DoneHandler done);
  // Does nothing to an instance that is already running.
  void activate(DoneHandler done);
  void invoke(std::string_view method, std::string_view params, ReplyHandler on_reply);

  void connect(ReplyHandler on_reply);
  void forward(dialects::AgentRequest request, ReplyHandler on_reply, std::shared_ptr<Interest> interest = nullptr);
  // Opens a turn, with `session/prompt` or `session/load`. Dropping the stream before its end cancels the turn.
  void stream(dialects::AgentRequest request, StreamHandler on_stream);
  void prompt(std::string agent_session_id, std::string_view text, StreamHandler on_stream);
  void cancel(std::string agent_session_id, ReplyHandler on_reply);
  void answer_permission(std::string agent_session_id, std::string permission_id, std::string outcome,
                         ReplyHandler on_reply);

  // Stops it in stages. `on_stopped` comes once the process is gone, whatever the plugin does.
  void stop(std::function<void()> on_stopped, dialects::StopReason reason = dialects::StopReason::manual_stop);
  // Kills it and ends its open calls before returning.
  void kill_now();

 private:
  [[nodiscard]] dialects::DriverContext driver_context(std::filesystem::path storage);
  void when_running(dialects::ActivateReason reason, DoneHandler proceed);
  template <typename Handler, typename Action>
  void with_agent(Handler on_result, Action action);
  void on_activated(const std::optional<Failure>& failure);
  void on_notification(std::string_view method, std::string_view params);
  void fail(const Failure& why);
  void finish_stop();
  void set_state(State state);
  void refuse_waiting(const Failure& why);
  [[nodiscard]] bool is_ending() const;
  [[nodiscard]] Failure unavailable() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::function<process::Hold()> output_holder();

  Services services_;
  std::shared_ptr<const dialects::Manifest> manifest_;
  std::string id_;
  std::string session_id_;
  State state_ = State::starting;
  std::optional<Failure> failure_;
  std::shared_ptr<process::LogRing> log_ = std::make_shared<process::LogRing>();
  std::shared_ptr<std::weak_ptr<dialects::Driver>> current_driver_ =
      std::make_shared<std::weak_ptr<dialects::Driver>>();
  std::shared_ptr<dialects::Driver> driver_;
  std::shared_ptr<AgentSessions> sessions_;
  EventHub events_;
  std::vector<DoneHandler> waiting_;  // For the activation.
  std::vector<std::function<void()>> on_stopped_;
};

}  // namespace plugboard::runtime
