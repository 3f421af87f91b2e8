#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/runtime/instance.hpp"

namespace plugboard::runtime {

Duration call_timeout_of(const dialects::Manifest& manifest, const HostOptions& options);
// Each plugin has its storage in here, under its id.
inline std::filesystem::path plugin_data_dir(const HostOptions& options) { return options.data_dir / "plugin-data"; }

// One process of a plugin, from its start until it is reaped: its driver, its agent's sessions and its open calls.
// An instance gets a new one at each restart and reload.
class Generation : public std::enable_shared_from_this<Generation> {
 public:
  struct Owner {
    std::function<void(InstanceEvent)> on_event;
    std::function<void(std::uint64_t count)> on_events_dropped;
    std::function<void()> on_tools_changed;
    std::function<void(Generation&)> on_failed;  // Not once it is being stopped.
  };

  // `instance_id` is for the host's log.
  Generation(Instance::Services services, std::shared_ptr<const dialects::Manifest> manifest, std::string instance_id);
  // For a restart, which keeps the session id and the log.
  [[nodiscard]] std::shared_ptr<Generation> successor() const;

  // Hands over the events that it has kept while it had no owner.
  void report_to(Owner owner);
  // A failure of either fails the generation.
  void initialize(DoneHandler done);
  void activate(dialects::ActivateReason reason, DoneHandler done);

  // Counts a call as open until the returned handler has run.
  [[nodiscard]] ReplyHandler track(ReplyHandler on_reply);
  [[nodiscard]] bool is_idle() const { return open_calls_ == 0; }
  // Calls back once, when no call is open, which may be at once.
  void when_idle(std::function<void()> on_idle);
  // `on_stopped` comes once the process is reaped.
  void stop(dialects::StopReason reason, std::function<void()> on_stopped);
  void kill_now();

  [[nodiscard]] const dialects::Manifest& manifest() const { return *manifest_; }
  [[nodiscard]] std::string name() const { return "plugin " + wire::quote(manifest_->id); }
  [[nodiscard]] const std::string& session_id() const { return session_id_; }
  [[nodiscard]] const process::LogRing& log() const { return *log_; }
  [[nodiscard]] Duration call_timeout() const;
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
  // Null before `initialize`.
  [[nodiscard]] dialects::Driver* driver() const { return driver_.get(); }
  // Null unless it is an agent, and active.
  [[nodiscard]] AgentSessions* sessions() const { return sessions_.get(); }
  [[nodiscard]] process::Hold hold() const { return driver_ ? driver_->hold() : nullptr; }

 private:
  [[nodiscard]] dialects::DriverContext driver_context(std::filesystem::path storage);
  [[nodiscard]] std::optional<Failure> end_start_step(std::optional<Failure> failure);
  void publish(InstanceEvent event);
  void warn(const std::string& warning);
  void fail(const Failure& why);
  void end_call();
  void finish_stop();

  // A slow start, in generation_start.cpp.
  [[nodiscard]] Duration start_timeout() const;
  void watch_start();
  void report_waiting(Clock::time_point since);
  [[nodiscard]] Failure explain_start(Failure failure) const;

  Instance::Services services_;
  std::shared_ptr<const dialects::Manifest> manifest_;
  std::string instance_id_;
  std::string session_id_;
  std::shared_ptr<process::LogRing> log_ = std::make_shared<process::LogRing>();
  std::shared_ptr<dialects::Driver> driver_;
  std::shared_ptr<AgentSessions> sessions_;
  std::optional<Owner> owner_;
  std::vector<InstanceEvent> kept_events_;
  process::Claim kept_bytes_{process::MemoryBudget::of(services_.loop)};
  std::uint64_t dropped_events_ = 0;
  process::Timer start_timer_{services_.loop};
  std::size_t open_calls_ = 0;
  std::function<void()> on_idle_;
  std::optional<Failure> failure_;
  std::vector<std::function<void()>> on_stopped_;
  enum class Stop { not_asked, under_way, done } stop_ = Stop::not_asked;
};

}  // namespace plugboard::runtime
