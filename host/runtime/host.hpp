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

class Autostart;
class Finder;

enum class Activation { at_start, on_first_call };

using InstanceHandler = std::function<void(Result<std::shared_ptr<Instance>>)>;

// What a check found of a plugin that starts.
struct Admission {
  std::string plugin_id;
  std::string tools;  // A JSON array, empty for a dialect without tools.
};
using ScanHandler = std::function<void(const Result<Scan>&)>;
// True if it starts the plugin itself, and will then call the handler.
using StartHook = std::function<bool(const dialects::Manifest&, const DoneHandler&)>;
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

  // Reads the plugin folders afresh. This and `find_plugin` block; all else reads them on another thread.
  Scan scan();
  void scan_in_background(ScanHandler on_scanned);
  // By its id, or a short id that no other has. This also finds a disabled plugin, which can then be started.
  Result<dialects::Manifest> find_plugin(const std::string& plugin_id);

  // Every start makes a new instance.
  void start(const std::string& plugin_id, Activation activation, InstanceHandler on_started);
  void start(dialects::Manifest manifest, Activation activation, InstanceHandler on_started);
  // A cancel of the handle stops a plugin that is still starting, and the start then fails.
  void start(dialects::Manifest manifest, Activation activation, const std::shared_ptr<CallHandle>& handle,
             InstanceHandler on_started);

  // Scans, and starts each plugin that its manifest or the options name for that. Failures go to the log.
  void autostart(ScanHandler on_scanned = {}, StartHook take_over = {});
  // Whether that may yet give this plugin an instance. If so, `when_autostarted` calls back once it has, or has failed.
  [[nodiscard]] bool is_autostarting(std::string_view plugin_id) const;
  void when_autostarted(const std::string& plugin_id, std::function<void()> then);

  // These two read the manifest afresh. `id` is a plugin's, or else an instance's.
  // Starts a throw-away process of the plugin, makes no call, and stops it.
  void check(const std::string& id, CheckHandler on_checked);
  // Gives each of the plugin's instances a new process, or none of them if any fails to start. A call in flight ends
  // on its old process. If there is no instance, this starts one.
  void reload(const std::string& id, ReloadHandler on_reloaded);

  // Those that have started and not yet stopped, oldest first. A failed one stays for a while.
  [[nodiscard]] std::vector<std::shared_ptr<Instance>> instances() const;
  // By its id; by its plugin's, if that has just one, not counting any that are ending; or by a prefix that no other
  // has.
  [[nodiscard]] Result<std::shared_ptr<Instance>> find_instance(std::string_view id) const;

  // Stops every instance, all at once, and starts no more.
  void shut_down(std::function<void()> on_stopped);

  [[nodiscard]] bool is_shutting_down() const;
  // Since the host was made, by plugin id.
  [[nodiscard]] const std::map<std::string, std::uint64_t>& restarts() const;
  // Adds to HostOptions::log.
  void log(const LogEntry& entry) const;
  [[nodiscard]] EventLoop& loop() const { return loop_; }

 private:
  EventLoop& loop_;
  std::shared_ptr<const HostOptions> options_;
  std::shared_ptr<Finder> finder_;
  std::shared_ptr<Registry> registry_;
  std::shared_ptr<Autostart> autostart_;
};

}  // namespace plugboard::runtime
