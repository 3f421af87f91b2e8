#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/process/child.hpp"
#include "plugboard/process/log_ring.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/rpc/connection.hpp"
#include "plugboard/rpc/traffic.hpp"

namespace plugboard::process {
class Subprocess;
}

namespace plugboard::rpc {

class Redactor;
class TrafficTap;
class UnfinishedMessage;

// One step of stopping a process: do something, then give it time to exit.
struct StopStage {
  enum class Action { wait, close_stdin, terminate };
  Action action;
  Duration patience;
};

// A child process and the connection on its stdio. When either ends, so does the other.
class Peer : public std::enable_shared_from_this<Peer> {
 public:
  struct Options {
    std::string name;  // The subject of error messages, such as `plugin "weather"`.
    process::Command command;
    std::shared_ptr<const process::Guardian> guardian;  // With none, the child stays in this process's group.
    std::shared_ptr<process::LogRing> log = std::make_shared<process::LogRing>();
    ConnectionLimits limits = {};
    std::function<void(std::string_view)> on_log = {};  // Sees all that goes into `log`.
    std::function<void(Traffic)> on_traffic = {};
    // With `on_traffic`: sees the start of a message or a line at which its stdout or stderr has stopped for a second.
    std::function<void(Side, std::string)> on_unfinished_output = {};
  };

  // `handlers.on_closed` comes exactly once, whether the process failed or was stopped.
  static Result<std::shared_ptr<Peer>> start(EventLoop& loop, const Protocol& protocol, Options options,
                                             Connection::Handlers handlers);
  Peer(EventLoop& loop, Options options);
  ~Peer();

  [[nodiscard]] Connection& connection() { return *connection_; }
  [[nodiscard]] int pid() const;
  // Back-pressure: its stdout is not read while the hold exists.
  [[nodiscard]] process::Hold hold();
  // Calls back once, when all that was sent has gone into its stdin. Replaces any earlier request.
  void when_drained(std::function<void()> on_drained);
  // After what has been sent so far. Open calls can still be answered.
  void close_stdin();
  // Ends the connection with `why`, and the process with SIGTERM, or SIGKILL after `patience`.
  void terminate(const Failure& why, Duration patience);

  // With its secrets redacted, and with the last of its stderr if that may tell why. Its connection does this itself.
  [[nodiscard]] Failure explain(Failure failure);
  // Takes into the log what it has written to stderr so far.
  void catch_up_with_log();

  // From now on an exit is no fault: calls that it cuts off fail as stopped.
  void expect_exit() { stopping_ = true; }
  // Goes through `stages` until the process exits, then SIGKILL. `on_stopped` comes once it is reaped.
  void stop(std::vector<StopStage> stages, std::function<void()> on_stopped);
  // Kills and reaps the process, and fails its open calls, all before returning.
  void kill_now();

 private:
  void connect(const Protocol& protocol, Connection::Handlers handlers);
  void open_tap(const Protocol& protocol, const process::Command& command);
  void limit_output();
  void feed(std::string_view bytes);
  void pass_output_on(std::string_view bytes);
  void log(std::string_view bytes);
  void watch_for_pause();
  void pass_log_on(std::string_view bytes) const;
  void expect_exit_soon(std::string_view code, std::string_view what_happened);
  void run_stage(std::size_t index);
  void finish(std::string_view what_happened);
  [[nodiscard]] Failure ending(std::string_view code, std::string_view what_happened) const;

  EventLoop& loop_;
  Options options_;
  std::unique_ptr<Redactor> redactor_;
  std::unique_ptr<TrafficTap> tap_;
  std::shared_ptr<process::Subprocess> process_;
  std::unique_ptr<UnfinishedMessage> unfinished_;
  std::optional<Connection> connection_;
  process::Timer timer_;
  std::optional<process::Timer> pause_timer_;
  std::vector<StopStage> stages_;
  std::vector<std::function<void()>> on_stopped_;
  bool stopping_ = false;
  bool exit_awaited_ = false;
  bool terminating_ = false;
  bool reaped_ = false;
};

// "; its last stderr lines: ..." for the end of an error message, or nothing if there are none.
std::string quote_log(const process::LogRing& log);
std::string quote_log_lines(const std::vector<std::string>& lines);
// The failure with that quotation, unless it has one.
Failure with_log(Failure failure, const process::LogRing& log);

}  // namespace plugboard::rpc
