#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/process/guardian_keeper.hpp"
#include "plugboard/runtime/host.hpp"
#include "plugboard/runtime/turn_archive.hpp"

namespace plugboard::runtime {

// All that a Host has started: its instances, and the candidates of checks and reloads.
class Registry : public std::enable_shared_from_this<Registry> {
 public:
  using Instances = std::vector<std::shared_ptr<Instance>>;

  Registry(EventLoop& loop, std::shared_ptr<const HostOptions> options);

  void start(dialects::Manifest manifest, Activation activation, InstanceHandler on_started,
             const std::shared_ptr<CallHandle>& handle = nullptr);
  // These two are in trials.cpp.
  void check(dialects::Manifest manifest, CheckHandler on_checked);
  void reload(dialects::Manifest manifest, Instances targets, ReloadHandler on_reloaded);
  void shut_down(std::function<void()> on_stopped);
  void kill_now();
  // Removes, in the background, the half-written files that a killed host has left in the plugins' storage.
  void remove_old_drafts();
  void log(const LogEntry& entry) const;

  [[nodiscard]] Instances listed() const;
  // The listed ones whose ids start so, but no more than two.
  [[nodiscard]] Instances with_prefix(std::string_view prefix) const;
  // The listed ones of the plugin with that id, oldest first.
  [[nodiscard]] Instances of_plugin(std::string_view plugin_id) const;
  [[nodiscard]] bool is_shutting_down() const { return shutting_down_; }
  [[nodiscard]] const std::map<std::string, std::uint64_t>& restarts() const { return restarts_; }

 private:
  struct Entry {
    std::shared_ptr<Instance> instance;
    std::uint64_t order;
    bool is_listed = false;  // Its start has succeeded.
  };
  struct FailedInstance {
    std::string id;
    Clock::time_point expiry;  // When it is forgotten.
  };
  using Candidates = std::vector<std::shared_ptr<Generation>>;

  [[nodiscard]] Instance::Services services();
  [[nodiscard]] std::optional<Failure> obstacle_to_start(const dialects::Manifest& manifest) const;
  [[nodiscard]] std::size_t count_free_slots() const;
  [[nodiscard]] Failure too_many_instances() const;
  void admit(Instance& instance);
  void unlist(const Instance& instance);
  void on_state_change(Instance& instance);
  void forget_old_failures();
  void keep_guardian_if_needed();
  void pass_traffic_on(const std::string& instance_id, rpc::Traffic traffic) const;

  // A trial is a check or a reload. A plugin has one at a time.
  [[nodiscard]] std::optional<Failure> begin_trial(const dialects::Manifest& manifest, std::string_view busy_code);
  void start_candidates(dialects::Manifest manifest, const std::vector<std::string>& instance_ids, DoneHandler done);
  Result<Instances> swap_in(Candidates& candidates, const Instances& targets);
  // Stops the candidates that are left.
  void end_trial(const std::string& plugin_id, std::function<void()> then);
  // The generations that reloads have replaced, and that still have calls open.
  [[nodiscard]] std::size_t count_busy_replaced() const;

  EventLoop& loop_;
  std::shared_ptr<const HostOptions> options_;
  std::shared_ptr<process::Guardian> guardian_ = std::make_shared<process::Guardian>();
  std::shared_ptr<TurnArchive> turns_ = std::make_shared<TurnArchive>(loop_, *options_);
  // Only while there are instances, so that a loop with none can run out of work.
  std::optional<process::GuardianKeeper> guardian_keeper_;
  std::optional<process::Worker> draft_remover_;
  std::map<std::string, Entry, std::less<>> instances_;
  std::map<std::pair<std::string, std::uint64_t>, std::string> by_plugin_;  // Listed ids, by plugin and order.
  std::deque<FailedInstance> failed_;                                       // Oldest first.
  process::Timer failed_timer_{loop_};
  std::map<std::string, Candidates> trials_;  // By plugin id.
  std::map<std::string, std::uint64_t> restarts_;
  std::uint64_t starts_ = 0;
  bool shutting_down_ = false;
  bool is_host_gone_ = false;  // And with it, perhaps, what its hooks refer to.
};

}  // namespace plugboard::runtime
