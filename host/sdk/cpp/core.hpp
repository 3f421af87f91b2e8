#pragma once

#include <deque>
#include <list>
#include <mutex>
#include <set>

#include "plugboard/process/secrets.hpp"
#include "plugboard/sdk/definition.hpp"
#include "plugboard/sdk/thread_pool.hpp"
#include "plugboard/wire/json_view.hpp"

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

// For a dialect in which a host follows a call, and may cancel it.
struct CallControl {
  std::stop_source cancel{std::nostopstate};
  std::function<void(double done, double total)> report_progress = {};  // Called on the handler's thread.
};

// All that the core needs from whatever connects it to a host.
class HostLink {
 public:
  virtual ~HostLink() = default;

  // On any thread. `work` is to run later, on the core's thread.
  virtual void post(std::function<void()> work) = 0;
  // On any thread, one line at a time.
  virtual void write_log(std::string_view line) = 0;
  // On a handler's thread, as Context::notify and Context::ask_host.
  virtual bool send_notification(const std::string& method, const Json& params) = 0;
  virtual Json send_request(const std::string& method, const Json& params) = 0;
  // On the core's thread, in place of the ending of a call whose outcome is unknown.
  virtual void leave_unanswered() = 0;
};

// Checks arguments, and runs the author's code on a pool of threads. It is that code's Context; the rest of it belongs
// to one thread, on which the endings are also reported. It must be idle when it is destroyed.
class Core : public Context {
 public:
  using EndingHandler = std::function<void(Ending)>;

  Core(const Definition& definition, HostLink& link);

  // `on_ended` is not called for an unknown outcome, which ends the plugin.
  void call(const RegisteredTool& tool, wire::JsonView arguments, wire::JsonView context, EndingHandler on_ended);
  void call(const RegisteredTool& tool, wire::JsonView arguments, wire::JsonView context, const CallControl& control,
            EndingHandler on_ended);
  // A call that is still waiting ends now. One that runs gets the signal, and ends when its handler does.
  void cancel(const CallControl& control);
  // False if no such handler is registered.
  bool call_handler(const std::string& method, wire::JsonView params, EndingHandler on_ended);
  void activate(EndingHandler on_ended);
  void signal_shutdown();
  // Signals the shutdown, refuses the calls that wait, and deactivates the plugin once the others are over.
  void clean_up(std::function<void()> done);
  [[nodiscard]] bool is_idle() const { return running_.empty(); }
  void set_identity(Identity identity) { identity_ = std::move(identity); }

  [[nodiscard]] const Identity& identity() const override { return identity_; }
  [[nodiscard]] std::stop_token shutdown_signal() const override { return shutdown_.get_token(); }
  void log(LogLevel level, std::string_view message) override;
  void subscribe(std::function<void()> dispose) override;
  void register_handler(const std::string& method, Handler handler) override;
  bool notify(const std::string& method, const Json& params) override {
    return link_.send_notification(method, params);
  }
  Json ask_host(const std::string& method, const Json& params) override { return link_.send_request(method, params); }

 private:
  struct Job {
    std::function<Ending()> work;
    EndingHandler on_ended;
    const void* queue = nullptr;  // Jobs of one queue run one at a time.
    std::stop_source cancel{std::nostopstate};
    std::optional<Ending> ending = {};
  };

  void submit(Job job);
  void start_waiting_jobs();
  void start(Job job);
  void finish(std::list<Job>::iterator running, std::error_code no_thread);
  Ending run_handler(const Handler& handler, Json arguments, Json context, const CallControl& control = {});
  void conceal(const Json& credentials);
  void activate_once();
  void deactivate();

  const Definition& definition_;
  HostLink& link_;
  Identity identity_;
  std::stop_source shutdown_;
  std::deque<Job> waiting_;
  std::list<Job> running_;
  std::set<const void*> busy_queues_;
  std::function<void()> when_idle_;

  std::mutex activation_mutex_;
  bool is_active_ = false;
  std::mutex mutex_;  // For the three below.
  std::map<std::string, Handler> handlers_;
  std::vector<std::function<void()>> subscriptions_;
  process::Secrets secrets_;

  ThreadPool pool_;
};

}  // namespace plugboard::sdk
