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
#include "plugboard/runtime/restarts.hpp"

namespace plugboard::runtime {

class Host;

struct Backlog {
  std::size_t calls_in_flight = 0;
  std::size_t calls_waiting = 0;  // For an activation or a restart.
  std::size_t queued_bytes = 0;   // On their way to its stdin.
};

// One started plugin. Get one from a Host. It keeps its id when its process is restarted or reloaded.
//
// Every call ends exactly once, on a later turn of the loop, and is never retried. A call on an instance that is only
// initialised activates it first, and one that comes during a restart waits for that. `params` and `outcome` are
// JSON; empty `params` are left out.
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
  [[nodiscard]] const std::string& session_id() const { return life_->session_id; }
  [[nodiscard]] const dialects::Manifest& manifest() const { return *life_->manifest; }
  [[nodiscard]] State state() const { return state_; }
  // Why it has failed, or is being restarted.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] int restarts() const { return restarts_; }
  // 0 if there is no process.
  [[nodiscard]] int pid() const;
  [[nodiscard]] Backlog backlog() const;
  // The last of its stderr.
  [[nodiscard]] std::vector<std::string> logs() const { return life_->log->last_lines(); }
  // Starts with the current state, and ends once the instance has stopped or failed.
  [[nodiscard]] std::shared_ptr<EventStream> events() { return events_.subscribe(current_state()); }

  // Does nothing to an instance that is already running.
  void activate(DoneHandler done);
  void invoke(std::string_view method, std::string_view params, ReplyHandler on_reply);

  [[nodiscard]] bool has_tools() const { return life_->driver && life_->driver->tools(); }
  // A JSON array of {name, description, inputSchema, ...}.
  [[nodiscard]] Result<std::string> tools() const;
  void call_tool(dialects::ToolCall call, ReplyHandler on_reply);
  // Whether a result of `call_tool` is one in which the tool says that it failed.
  [[nodiscard]] bool is_tool_failure(std::string_view result) const;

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
  friend class Host;

  // One process of the plugin. A reload moves it from one instance to another.
  struct Life {
    std::shared_ptr<const dialects::Manifest> manifest;
    std::string session_id;
    std::shared_ptr<process::LogRing> log;
    std::shared_ptr<dialects::Driver> driver = {};
    std::shared_ptr<AgentSessions> sessions = {};
    std::weak_ptr<Instance> owner = {};
    std::weak_ptr<Instance> audience = {};  // Gets its events. The owner, unless it has been replaced by a reload.
    bool failed = false;

    void publish(InstanceEvent event) const;
    // Adds to a timeout what the process has said meanwhile.
    [[nodiscard]] Failure explain_start(Failure failure) const;
  };
  struct Waiter {
    DoneHandler proceed;
    Clock::time_point expiry;
  };

  // The lifecycle, in instance.cpp.
  void initialize(DoneHandler done);
  [[nodiscard]] dialects::DriverContext driver_context(std::filesystem::path storage) const;
  [[nodiscard]] Duration call_timeout() const;
  void begin_activation(dialects::ActivateReason reason);
  void become_running();
  void fail(const std::shared_ptr<Life>& life, const Failure& why);
  void adopt_restart_policy();
  void restart_after(Duration delay);
  void restart();
  // Takes the process of `candidate`, and gives it the old one to stop once that has no call in flight.
  void take_over(Instance& candidate);
  void stop_when_idle();
  void finish_stop();
  void set_state(State state);
  [[nodiscard]] StateChange current_state() const { return {state_, failure_, restarts_}; }
  [[nodiscard]] bool is_ending() const;
  [[nodiscard]] std::string name() const;

  // A slow start, in instance_start.cpp.
  [[nodiscard]] Duration start_timeout() const;
  void watch_start();
  void report_waiting(Clock::time_point since);

  // Calls, in instance_calls.cpp.
  void when_running(dialects::ActivateReason reason, DoneHandler proceed);
  void expire_waiters();
  void refuse_waiting(const Failure& why);
  template <typename Handler, typename Action>
  void with_agent(Handler on_result, Action action);
  [[nodiscard]] std::shared_ptr<AgentSessions> replaced_agent_with_turn(const std::string& agent_session_id) const;
  [[nodiscard]] Failure lacks(std::string_view what) const;
  Failure unavailable();

  Services services_;
  std::string id_;
  std::shared_ptr<Life> life_;
  std::shared_ptr<std::weak_ptr<Life>> current_life_ = std::make_shared<std::weak_ptr<Life>>(life_);  // For `events_`.
  State state_ = State::starting;
  std::optional<Failure> failure_;
  bool failure_is_news_ = false;  // No caller has been told of it yet.
  bool has_agent_ = false;
  std::optional<dialects::RestartPolicy> restart_policy_;  // Set once the host lists it.
  RestartSchedule schedule_;
  int restarts_ = 0;
  process::Timer lifecycle_timer_;
  process::Timer start_timer_{services_.loop};
  std::vector<std::weak_ptr<Instance>> replaced_;  // Those that hold its old processes, until their calls have ended.
  EventHub events_;
  std::vector<Waiter> waiting_;  // For it to be running. Oldest first.
  process::Timer waiting_timer_;
  std::vector<std::function<void()>> on_stopped_;
};

}  // namespace plugboard::runtime
