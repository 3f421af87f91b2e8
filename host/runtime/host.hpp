#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/runtime/discovery.hpp"
#include "plugboard/runtime/instance.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

enum class Activation { at_start, on_first_call };

using InstanceHandler = std::function<void(Result<std::shared_ptr<Instance>>)>;

// What a check found of a plugin that starts.
struct Admission {
  std::string plugin_id;
  std::string tools;  // A JSON array, empty for a dialect without tools.
};
using CheckHandler = std::function<void(Result<Admission>)>;
using ReloadHandler = std::function<void(Result<std::vector<std::shared_ptr<Instance>>>)>;

// Finds plugins, and owns their instances. This is the class that a program embeds.
//
// `loop` is a boost::asio::io_context run by one thread, and all use of the host and its instances must be on that
// thread. Making a host forks the guardian process and has SIGPIPE ignored. Destroying one kills what still runs, and
// ends the open calls from inside the destructor; `shut_down` first to let plugins stop in their own time.
class Host {
 public:
  Host(EventLoop& loop, HostOptions options);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  // Reads the plugin folders afresh.
  Scan scan();
  // By its id, or a short id that no other has. This also finds a disabled plugin, which can then be started.
  Result<dialects::Manifest> find_plugin(const std::string& plugin_id);

  // Every start makes a new instance.
  void start(const std::string& plugin_id, Activation activation, InstanceHandler on_started);
  void start(dialects::Manifest manifest, Activation activation, InstanceHandler on_started);

  // These two read the manifest afresh. `id` is a plugin's, or else an instance's.
  // Starts a throw-away process of the plugin, makes no call, and stops it.
  void check(const std::string& id, CheckHandler on_checked);
  // Gives each of the plugin's instances a new process, or none of them if any fails to start. A call in flight ends
  // on its old process. If there is no instance, this starts one.
  void reload(const std::string& id, ReloadHandler on_reloaded);

  // Those that have started and not yet stopped, oldest first. A failed one stays for a while.
  [[nodiscard]] std::vector<std::shared_ptr<Instance>> instances() const;
  // By its id, or a prefix that no other id has.
  [[nodiscard]] Result<std::shared_ptr<Instance>> find_instance(std::string_view id) const;

  // Stops every instance, all at once, and starts no more.
  void shut_down(std::function<void()> on_stopped);

  [[nodiscard]] bool is_shutting_down() const { return shutting_down_; }
  // Since the host was made, by plugin id.
  [[nodiscard]] const std::map<std::string, std::uint64_t>& restarts() const { return restarts_; }
  [[nodiscard]] EventLoop& loop() const { return loop_; }

 private:
  struct Entry {
    std::shared_ptr<Instance> instance;
    std::uint64_t order;
    bool listed = false;  // Its start has succeeded.
  };

  struct Trial {
    dialects::Manifest manifest;
    std::vector<std::shared_ptr<Instance>> targets;
  };

  // Starts an instance that is not yet listed.
  void launch(dialects::Manifest manifest, Activation activation, InstanceHandler on_started);
  void admit(Instance& instance);
  Result<Trial> begin_trial(const std::string& id, std::string_view busy_code);
  void end_trial(const std::string& plugin_id) { on_trial_.erase(plugin_id); }
  Result<std::vector<std::shared_ptr<Instance>>> swap_in(
      const Trial& trial, const std::vector<Result<std::shared_ptr<Instance>>>& candidates);
  void on_state_change(Instance& instance);
  void forget_old_failures();
  void log(LogLevel level, const Instance& instance, std::string_view event, std::string message) const;

  EventLoop& loop_;
  std::shared_ptr<const HostOptions> options_;
  std::shared_ptr<const process::Guardian> guardian_;
  std::shared_ptr<Host> alive_{this, [](Host*) {}};       // For callbacks that may outlive the host.
  std::map<std::string, std::filesystem::path> folders_;  // By plugin id, as of the last scan.
  std::map<std::string, Entry, std::less<>> instances_;
  std::deque<std::pair<std::string, Clock::time_point>> failed_;  // Each with the time at which it is forgotten.
  process::Timer failed_timer_;
  std::set<std::string> on_trial_;  // Plugins being checked or reloaded.
  std::map<std::string, std::uint64_t> restarts_;
  std::uint64_t starts_ = 0;
  bool shutting_down_ = false;
};

}  // namespace plugboard::runtime
