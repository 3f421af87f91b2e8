#pragma once

#include <deque>
#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "plugboard/process/secrets.hpp"
#include "plugboard/sdk/definition.hpp"
#include "plugboard/sdk/server.hpp"

namespace plugboard::sdk {

// How a handler ended.
struct Ending {
  enum class Kind { value, tool_failure, error } kind = Kind::value;
  Json value = {};                       // Or the data of a failure or an error.
  std::optional<std::string> text = {};  // The message of one, or the words for a value.
  int code = 0;

  // As a JSON-RPC error object.
  [[nodiscard]] std::string error() const;
};

// Runs the author's code on threads, so that the loop goes on reading. It is that code's Context; the rest of it
// belongs to the loop's thread.
class Runner final : public Context {
 public:
  using EndingHandler = std::function<void(Ending)>;

  Runner(EventLoop& loop, Server& server, const Definition& definition);

  // `on_ended` is not called for an unknown outcome, which ends the plugin.
  void call(const RegisteredTool& tool, wire::JsonView arguments, wire::JsonView context, EndingHandler on_ended);
  // False if no such handler is registered.
  bool call_handler(const std::string& method, wire::JsonView params, EndingHandler on_ended);
  void activate(EndingHandler on_ended);

  // Serves until the end. If a handler is stuck even then, it ends the process in place of returning.
  int serve();

  void set_identity(Identity identity) { identity_ = std::move(identity); }
  // Set by the dialect: why a request to the host, or a notification, cannot be sent.
  std::function<std::optional<std::string>(const std::string& method)> obstacle_to_request =
      [](const std::string& /*method*/) { return std::nullopt; };
  bool can_notify = true;

  [[nodiscard]] const Identity& identity() const override { return identity_; }
  [[nodiscard]] std::stop_token shutdown_signal() const override { return shutdown_.get_token(); }
  void log(LogLevel level, std::string_view message) override;
  void subscribe(std::function<void()> dispose) override;
  void register_handler(const std::string& method, Handler handler) override;
  bool notify(const std::string& method, const Json& params) override;
  Json ask_host(const std::string& method, const Json& params) override;

 private:
  struct Job {
    std::function<Ending()> work;
    EndingHandler on_ended;
    const void* queue = nullptr;  // Jobs of one queue run one at a time.
  };

  void submit(Job job);
  void start_waiting_jobs();
  void start(Job job);
  Ending run_handler(const Handler& handler, Json arguments, Json context);
  void activate_once();
  void signal_shutdown();
  void fail_requests();
  void clean_up(std::function<void()> done);
  void deactivate();

  EventLoop& loop_;
  Server& server_;
  const Definition& definition_;
  Identity identity_;
  std::stop_source shutdown_;
  process::Timer shutdown_timer_;
  std::deque<Job> waiting_;
  std::list<std::thread> running_;
  std::set<const void*> busy_queues_;
  std::function<void()> when_idle_;
  std::set<rpc::Connection::CallId> requests_;  // Ours, to the host.
  std::vector<std::function<void()>> held_notifiers_;
  bool host_is_gone_ = false;

  std::mutex activation_;
  bool is_active_ = false;
  std::mutex shared_;  // For the three below.
  std::map<std::string, Handler> handlers_;
  std::vector<std::function<void()>> subscriptions_;
  process::Secrets secrets_;
};

// Answers the request with a handler's value as the result, and anything else as an error.
Runner::EndingHandler plain_answer(Server& server, const wire::Envelope& request);

}  // namespace plugboard::sdk
