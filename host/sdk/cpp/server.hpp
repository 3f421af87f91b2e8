#pragma once

#include <functional>
#include <optional>
#include <string>

#include "plugboard/process/self.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::sdk {

// A plugin's side of its connection, in any dialect, from its start to its exit. It belongs to its loop's thread.
class Server {
 public:
  // What the plugin has to do at its end. Both have a default that does nothing.
  struct Ending {
    // Nothing more will come from the host, and some requests may still be open.
    std::function<void()> on_input_ended = [] {};
    // Stops the work, releases what the plugin holds, then calls `done`. It runs once.
    std::function<void(std::function<void()> done)> clean_up = [](const std::function<void()>& done) { done(); };
    Duration time_for_last_requests = std::chrono::seconds(1);  // After the end of stdin.
  };

  Server(EventLoop& loop, process::ProtocolStreams streams, const rpc::Protocol& protocol);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server() = default;

  // Serves until the host says to exit, a signal, or the end of stdin. Returns the exit status.
  int run(Ending ending);

  // Each request gets exactly one of these. `id`, `result` and `error` are JSON.
  void respond(std::string_view id, std::string_view result);
  void respond_error(std::string_view id, std::string_view error);
  // For a response that the connection has no way to write. It is sent unchecked.
  void respond_with_line(std::string payload);
  // For a request that the host has cancelled.
  void drop_request() { --unanswered_; }
  // The process then exits with status 1, once the other open requests have had their time.
  void leave_unanswered();

  [[nodiscard]] rpc::Connection& connection() { return connection_; }
  // Whether so much waits for the host to read it that no more should be made.
  [[nodiscard]] bool is_far_ahead() const { return output_.queued_bytes() > std::size_t{1024} * 1024; }
  void when_drained(std::function<void()> on_drained) { output_.when_drained(std::move(on_drained)); }

 protected:
  virtual void on_request(const wire::Envelope& request) = 0;
  virtual void on_notification(const wire::Envelope& /*notification*/) {}
  // Gets an array in place of a message. If it returns true, that counts as one request; if not, it is refused.
  virtual bool on_batch(wire::JsonView /*messages*/) { return false; }
  void refuse(const wire::Envelope& request, int code, std::string_view message);
  void exit_now() { told_to_exit_ = true; }
  // As if stdin had ended.
  void stop_reading();
  // Runs the ending's, unless that has been done.
  void clean_up(std::function<void()> done);

 private:
  rpc::Connection::Handlers handlers();
  void on_input_end();
  void give_up(std::string_view why);

  EventLoop& loop_;
  Ending ending_;
  process::Writer output_;
  rpc::Connection connection_;
  process::Reader input_;
  std::size_t unanswered_ = 0;
  bool cleaning_up_ = false;
  bool input_ended_ = false;
  bool told_to_exit_ = false;
  int exit_status_ = 0;
};

}  // namespace plugboard::sdk
