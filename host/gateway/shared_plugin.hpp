#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "plugboard/gateway/call_queue.hpp"
#include "plugboard/gateway/offered_tools.hpp"
#include "plugboard/gateway/traffic.hpp"
#include "plugboard/gateway/watches.hpp"

namespace plugboard::gateway {

// What an MCP server had in its lists when they were last read.
struct Listed {
  std::map<std::string, std::string> prompts = {};  // Their own names, by those that clients see.
  std::set<std::string> resources = {};
  std::set<std::string> templates = {};
  bool has_read_resources = false;
};

// A plugin as all clients share it: one instance, started when it is needed, and again if the host has given it up.
class SharedPlugin : public std::enable_shared_from_this<SharedPlugin> {
 public:
  // One of MCP's notifications of a change. `uri` is empty unless a resource has changed.
  using ChangeHandler = std::function<void(const SharedPlugin&, std::string_view method, const std::string& uri)>;

  SharedPlugin(ContextPtr context, dialects::Manifest manifest, ChangeHandler on_change,
               std::shared_ptr<Watches> watches);

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const dialects::Manifest& manifest() const { return manifest_; }
  [[nodiscard]] const std::string& id() const { return manifest_.id; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const Naming& naming() const { return naming_; }
  [[nodiscard]] Duration call_timeout() const;
  // For its next start.
  void adopt(dialects::Manifest manifest) { manifest_ = std::move(manifest); }

  // Whether it has an instance, by the latest events. To ask this first spares most calls a handler.
  bool check_started();
  // `done` comes at once if it has an instance, or has failed too recently for another start.
  void when_started(DoneHandler done);
  // It is starting, and no list should wait for that: it has taken long, now or before its last failure.
  [[nodiscard]] bool is_overdue() const;
  [[nodiscard]] const std::optional<Failure>& last_failure() const { return failure_; }
  // A list has gone out without it, so its start will be news.
  void note_missed() { was_missed_ = true; }
  // For good.
  void retire();

  // These are for after a start.
  [[nodiscard]] const std::shared_ptr<runtime::Instance>& instance() const { return instance_; }
  [[nodiscard]] const OfferedTools& tools() const { return tools_; }
  [[nodiscard]] bool is_modern() const { return is_modern_; }
  [[nodiscard]] wire::JsonView offers(std::string_view feature) const { return wire::JsonView(capabilities_)[feature]; }
  // Handles the events that came before a reply, which would else be handled after it.
  void catch_up();
  // Tells a legacy server what the sole client wants.
  void pass_log_level() const;

  [[nodiscard]] bool speaks_mcp() const;
  // Null if it takes calls side by side.
  [[nodiscard]] CallQueue* queue() const { return queue_.get(); }
  [[nodiscard]] Traffic& traffic() { return traffic_; }
  [[nodiscard]] Watches& watches() const { return *watches_; }
  Listed listed;

 private:
  [[nodiscard]] bool has_live_instance() const;
  [[nodiscard]] dialects::Manifest manifest_to_start();
  [[nodiscard]] Failure gone() const;
  void start();
  void on_started(Result<std::shared_ptr<runtime::Instance>> instance);
  void follow_events();
  void wait_for_events();
  void on_state(const runtime::StateChange& change);
  void on_notification(const runtime::Notification& notification);
  void on_new_process();
  void read_tools();

  ContextPtr context_;
  dialects::Manifest manifest_;
  ChangeHandler on_change_;
  Naming naming_;
  std::shared_ptr<CallQueue> queue_;
  Traffic traffic_{context_};
  std::shared_ptr<Watches> watches_;

  std::shared_ptr<runtime::Instance> instance_;
  std::shared_ptr<runtime::EventStream> events_;
  int pid_ = 0;  // Of the process that the next three are from.
  OfferedTools tools_;
  std::string capabilities_;
  bool is_modern_ = false;

  std::vector<DoneHandler> waiting_;  // For the start that is under way.
  Clock::time_point start_began_ = {};
  std::optional<Failure> failure_;  // Until a start succeeds.
  Clock::time_point next_start_ = {};
  Duration pause_ = {};  // After a failed start. It doubles each time.
  bool was_slow_to_fail_ = false;
  bool has_read_tools_ = false;
  bool was_missed_ = false;
  bool is_retired_ = false;
};
using PluginPtr = std::shared_ptr<SharedPlugin>;

}  // namespace plugboard::gateway
