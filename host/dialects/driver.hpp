#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/dialects/manifest.hpp"
#include "plugboard/dialects/reverse_calls.hpp"
#include "plugboard/dialects/tools.hpp"
#include "plugboard/rpc/peer.hpp"

namespace plugboard::dialects {

enum class ActivateReason { manual_start, lazy_invocation };
enum class StopReason { manual_stop, shutdown };

// `params` is JSON, or empty. Both are valid only during the call.
using NotificationHandler = std::function<void(std::string_view method, std::string_view params)>;

// What the runtime gives a driver.
struct DriverContext {
  EventLoop& loop;
  std::shared_ptr<const Manifest> manifest;
  rpc::Peer::Options process;                 // All but the command.
  std::function<process::Command()> command;  // An environment is large, so it is made only when needed.
  rpc::Deadline start_deadline;
  rpc::Deadline call_deadline;
  Duration stop_patience;
  std::string session_id;
  std::filesystem::path storage;                            // Absolute, and it exists.
  std::shared_ptr<const ReverseHandlers> reverse_handlers;  // The embedding program's.
  NotificationHandler on_notification;
  std::function<void(const Failure&)> on_ended;  // Once, if the process was started, for whatever reason it ends.
  std::function<void()> on_tools_changed = [] {};
  std::function<void(const std::string&)> on_warning = {};  // For the plugin's log and the host's.
};

// One plugin process, spoken to in its dialect. The runtime calls `start`, then `activate`, then the rest.
class Driver : public std::enable_shared_from_this<Driver> {
 public:
  explicit Driver(DriverContext context) : context_(std::move(context)) {}
  virtual ~Driver() = default;

  // Starts the process and shakes hands.
  virtual void start(DoneHandler done);
  virtual void activate(ActivateReason reason, DoneHandler done);
  // Whether a client must leave this method to the host. Also asked before `activate`.
  [[nodiscard]] virtual bool is_lifecycle_method(std::string_view method) const = 0;
  // For a call with no handle. By default it goes to `call_method`, which takes one or null, and so is the one to
  // override: a call with a handle does not come here.
  virtual void invoke(std::string_view method, std::string_view params, ReplyHandler on_reply);
  virtual void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                           ReplyHandler on_reply);
  // Whether such a call opens a turn, which lasts until it ends or its handle is cancelled.
  [[nodiscard]] virtual bool opens_turn(std::string_view /*method*/, std::string_view /*params*/) const {
    return false;
  }
  // Each is null if the plugin has none, and is known once `start` has succeeded.
  virtual std::shared_ptr<Agent> agent() { return nullptr; }
  virtual Tools* tools() { return nullptr; }
  // What its handshake has settled, as a JSON object in the dialect's own terms. Empty if the dialect tells nothing.
  [[nodiscard]] virtual std::string agreed_terms() const { return ""; }

  [[nodiscard]] virtual RestartPolicy restart_policy() const { return {}; }
  enum class Retry { counted, uncounted, never };
  // How a failure of the process, or of a restart, counts under the restart policy.
  [[nodiscard]] virtual Retry retry_after(const Failure& /*failure*/) const { return Retry::counted; }
  [[nodiscard]] virtual std::size_t calls_in_flight() const { return peer_ ? connection().calls_in_flight() : 0; }
  [[nodiscard]] std::size_t queued_bytes() const { return peer_ ? connection().outbox().queued_bytes() : 0; }

  // Stops the process as the dialect prescribes. `on_stopped` comes once it is reaped.
  virtual void stop(StopReason reason, std::function<void()> on_stopped);
  // The same with SIGKILL alone, for a plugin that has failed.
  virtual void kill(std::function<void()> on_stopped);
  // Kills it and fails its open calls before returning.
  virtual void kill_now();
  [[nodiscard]] virtual process::Hold hold() { return peer_ ? peer_->hold() : nullptr; }
  [[nodiscard]] int pid() const { return peer_ ? peer_->pid() : 0; }
  // For a start that takes long: words that quote a question which the process has left open, on stdout or stderr.
  [[nodiscard]] std::optional<std::string> open_question() const;
  // A failed start, with the last of its stderr if the plugin is at fault, and its secrets redacted.
  [[nodiscard]] Failure with_log(Failure failure) const;

 protected:
  // These two are asked before the process starts. By default, notifications go to the runtime, and requests to the
  // embedding program.
  [[nodiscard]] virtual rpc::Protocol protocol() const;
  virtual rpc::Connection::Handlers handlers();
  // False if the embedding program has no handler for it.
  bool pass_to_embedder(const wire::Envelope& request);
  // The same, answering "method not found" if it has none.
  void serve_by_embedder(const wire::Envelope& request);
  virtual void shake_hands(DoneHandler done) = 0;
  // Asked when the process ends. If true, that is not reported, and the handshake must fail or call `start` again.
  [[nodiscard]] virtual bool may_start_again() const { return false; }
  // By default: closes stdin, then SIGTERM, then SIGKILL.
  virtual void stop_politely(StopReason reason, std::function<void()> on_stopped);
  // The released name of that, to which it goes by default.
  virtual void take_leave(StopReason reason, std::function<void()> on_stopped);
  [[nodiscard]] std::vector<rpc::StopStage> usual_stop_stages() const;

  // Starts a process of the plugin, which is then the caller's to stop.
  Result<std::shared_ptr<rpc::Peer>> spawn(const rpc::Protocol& spoken, rpc::Connection::Handlers wanted) const;
  void refuse(ReplyHandler on_reply, Failure why) const {
    fail_later(context_.loop, std::move(on_reply), std::move(why));
  }
  // A handler for a handshake's reply. `check` gives what is wrong with the result, if anything.
  ReplyHandler checked(std::function<std::optional<Failure>(wire::JsonView result)> check, DoneHandler done);
  [[nodiscard]] Failure bad_handshake(const wire::Finding& finding,
                                      std::string_view code = failure_codes::kBadHandshake) const;

  template <typename Derived>
  std::shared_ptr<Derived> shared(Derived* /*self*/) {
    return std::static_pointer_cast<Derived>(shared_from_this());
  }
  [[nodiscard]] const DriverContext& context() const { return context_; }
  [[nodiscard]] rpc::Peer& peer() const { return *peer_; }
  [[nodiscard]] rpc::Connection& connection() const { return peer_->connection(); }
  [[nodiscard]] const std::shared_ptr<rpc::Peer>& shared_peer() const { return peer_; }
  // The connection, keeping its process alive.
  [[nodiscard]] std::shared_ptr<rpc::Connection> shared_connection() const { return {peer_, &peer_->connection()}; }

 private:
  DriverContext context_;
  std::shared_ptr<rpc::Peer> peer_;
};

template <typename Derived>
std::shared_ptr<Driver> make_driver(DriverContext context) {
  return std::make_shared<Derived>(std::move(context));
}

}  // namespace plugboard::dialects
