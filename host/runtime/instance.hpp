#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/driver.hpp"
#include "plugboard/runtime/agent_sessions.hpp"
#include "plugboard/runtime/detached_turn.hpp"
#include "plugboard/runtime/event_hub.hpp"
#include "plugboard/runtime/options.hpp"
#include "plugboard/runtime/restarts.hpp"

namespace plugboard::runtime {

class Generation;
class Registry;
class TurnArchive;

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
    std::function<void(const std::string& instance_id, rpc::Traffic)> on_traffic = {};
    std::shared_ptr<TurnArchive> turns = {};  // With none, it gets one of its own.
  };

  Instance(Services services, dialects::Manifest manifest);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::string& session_id() const;
  [[nodiscard]] const dialects::Manifest& manifest() const;
  [[nodiscard]] State state() const { return state_; }
  // Why it has failed, or is being restarted.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  [[nodiscard]] int restarts() const { return restarts_; }
  // 0 if there is no process.
  [[nodiscard]] int pid() const;
  [[nodiscard]] Backlog backlog() const;
  // Under MCP, {protocolVersion, capabilities} of its process, once that is running. Else empty.
  [[nodiscard]] std::string agreed_terms() const;
  // The last of its stderr.
  [[nodiscard]] std::vector<std::string> logs() const;
  // Starts with the current state, and ends once the instance has stopped or failed.
  [[nodiscard]] std::shared_ptr<EventStream> events() { return events_.subscribe(current_state()); }
  // The same, for a reader that may come back: given the position of its last stream, it gets what it has missed.
  [[nodiscard]] std::shared_ptr<EventStream> events_from(std::optional<std::uint64_t> position) {
    return events_.subscribe_from(current_state(), position);
  }

  // Does nothing to an instance that is already running.
  void activate(DoneHandler done);
  void invoke(std::string_view method, std::string_view params, ReplyHandler on_reply);
  // The same, with a handle or null.
  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply);
  // Such a call is a turn like one of `forward`: it has no deadline, and its session must be free.
  [[nodiscard]] bool opens_turn(std::string_view method, std::string_view params) const;

  [[nodiscard]] bool has_tools() const;
  // A JSON array of {name, description, inputSchema, ...}. When it changes, `events` has a Notification of
  // kToolsChanged.
  [[nodiscard]] Result<std::string> tools() const;
  // Those that the plugin declares. Nothing if its calls cannot carry credentials.
  [[nodiscard]] std::optional<std::vector<std::string>> credential_names() const;
  void call_tool(dialects::ToolCall call, ReplyHandler on_reply);
  // Reads a result of `call_tool`, whatever the dialect.
  [[nodiscard]] dialects::ToolResult tool_result(std::string_view result) const;
  // Whether a result of `call_tool` is one in which the tool says that it failed.
  [[nodiscard]] bool is_tool_failure(std::string_view result) const { return tool_result(result).is_error; }

  [[nodiscard]] bool has_agent() const { return has_agent_; }
  void connect(ReplyHandler on_reply);
  void forward(dialects::AgentRequest request, ReplyHandler on_reply, std::shared_ptr<CallHandle> handle = nullptr);
  // Opens a turn, with `session/prompt` or `session/load`. Dropping the stream before its end cancels the turn.
  void stream(dialects::AgentRequest request, StreamHandler on_stream);
  void prompt(std::string agent_session_id, std::string_view text, StreamHandler on_stream);
  void cancel(std::string agent_session_id, ReplyHandler on_reply);
  void answer_permission(std::string agent_session_id, std::string permission_id, std::string outcome,
                         ReplyHandler on_reply);

  // These three are in instance_turns.cpp.
  // Opens a turn that runs on with no reader, until its end or a `cancel`. `on_end` gets what `forward` would give.
  void detach(dialects::AgentRequest request, DetachHandler on_begun, ReplyHandler on_end = ignore_reply);
  // Those that are open, or still kept. Oldest first, as are the requests.
  [[nodiscard]] Result<std::vector<std::shared_ptr<DetachedTurn>>> detached_turns() const;
  [[nodiscard]] Result<std::vector<dialects::WaitingPermission>> waiting_permissions() const;

  // Stops it in stages. `on_stopped` comes once the process is gone, whatever the plugin does.
  void stop(std::function<void()> on_stopped, dialects::StopReason reason = dialects::StopReason::manual_stop);
  // Kills it and ends its open calls before returning.
  void kill_now();

 private:
  friend class Registry;

  struct Waiter {
    DoneHandler proceed;
    Clock::time_point expiry;
    std::shared_ptr<CallHandle> handle;
    process::Claim memory;
  };

  // The lifecycle, in instance.cpp.
  void initialize(DoneHandler done);
  void listen_to_current();
  void begin_activation(dialects::ActivateReason reason);
  void become_running();
  void publish_if_tools_changed();
  void on_failed(Generation& generation);
  void adopt_restart_policy();
  void restart_after(Duration delay);
  // Goes on with a generation that is active. The old one is stopped once its calls have ended.
  void replace_generation(std::shared_ptr<Generation> next);
  void kill_replaced();
  void finish_stop();
  void set_state(State state);
  [[nodiscard]] process::Hold hold_output() const;
  [[nodiscard]] StateChange current_state() const { return {state_, failure_, restarts_}; }
  [[nodiscard]] bool is_ending() const;

  // Calls, in instance_calls.cpp.
  // `bytes` is what the call keeps meanwhile.
  void when_running(dialects::ActivateReason reason, const std::shared_ptr<CallHandle>& handle, std::size_t bytes,
                    DoneHandler proceed);
  void expire_waiters();
  void refuse_waiting(const Failure& why);
  void with_agent(const std::shared_ptr<CallHandle>& handle, std::size_t bytes,
                  std::function<void(const Failure&)> refuse, std::function<void(Generation&)> proceed);
  void with_agent_of(const std::string& agent_session_id, std::size_t bytes, ReplyHandler on_reply,
                     std::function<void(AgentSessions&, ReplyHandler)> proceed);
  [[nodiscard]] Failure lacks(std::string_view what) const;
  Failure unavailable();

  Services services_;
  std::string id_;
  std::shared_ptr<Generation> current_;
  std::vector<std::shared_ptr<Generation>> replaced_;  // By a reload, and not yet stopped.
  State state_ = State::starting;
  std::optional<Failure> failure_;
  bool is_failure_unreported_ = false;  // No caller has been told of it yet.
  bool has_agent_ = false;
  std::optional<std::size_t> tools_hash_;                  // Of the catalogue that it last had.
  std::optional<dialects::RestartPolicy> restart_policy_;  // Set once the host lists it.
  RestartSchedule schedule_;
  int restarts_ = 0;
  process::Timer restart_timer_;
  EventHub events_;
  std::vector<Waiter> waiting_;  // For it to be running. Oldest first.
  process::Timer waiting_timer_;
  std::vector<std::function<void()>> on_stopped_;
};

}  // namespace plugboard::runtime
