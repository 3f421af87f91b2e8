#include "plugboard/runtime/registry.hpp"

#include <algorithm>
#include <variant>

#include <fmt/core.h>

#include "plugboard/process/confined_folder.hpp"
#include "plugboard/runtime/generation.hpp"

namespace plugboard::runtime {

Registry::Registry(EventLoop& loop, std::shared_ptr<const HostOptions> options)
    : loop_(loop), options_(std::move(options)) {}

void Registry::remove_old_drafts() {
  const std::filesystem::path storage = plugin_data_dir(*options_);
  if (std::error_code absent; !std::filesystem::exists(storage, absent)) return;
  const auto remove_drafts = [storage] {
    process::ConfinedFolder(storage).remove_drafts();
    return std::monostate();  // A worker's job must have a result.
  };
  // A folder that cannot be read fails the start that needs it, which says why.
  const auto end =
      while_alive(weak_from_this(), [](Registry& self, const auto& /*outcome*/) { self.draft_remover_.reset(); });
  draft_remover_.emplace(loop_);
  draft_remover_->run(remove_drafts, end, end);
}

Instance::Services Registry::services() {
  Instance::Services all{loop_, options_, guardian_, while_alive(weak_from_this(), &Registry::on_state_change)};
  if (options_->on_traffic) all.on_traffic = while_alive(weak_from_this(), &Registry::pass_traffic_on);
  all.turns = turns_;
  return all;
}

std::optional<Failure> Registry::obstacle_to_start(const dialects::Manifest& manifest) const {
  if (manifest.dormant) {
    return refusal(FailureKind::bad_request, "plugin_not_runnable",
                   fmt::format("plugin {} cannot be started: {}", wire::quote(manifest.id), *manifest.dormant));
  }
  if (shutting_down_) return refusal(FailureKind::wrong_state, failure_codes::kStopping, "the host is shutting down");
  return std::nullopt;
}

std::size_t Registry::count_free_slots() const {
  const std::size_t taken = instances_.size() - failed_.size();
  return options_->max_instances - std::min(options_->max_instances, taken);
}

Failure Registry::too_many_instances() const {
  return refusal(FailureKind::busy, "too_many_instances",
                 fmt::format("the limit of instances (max-instances) is {}; stop one first", options_->max_instances));
}

void Registry::start(dialects::Manifest manifest, Activation activation, InstanceHandler on_started,
                     const std::shared_ptr<CallHandle>& handle) {
  if (auto obstacle = obstacle_to_start(manifest))
    return fail_later(loop_, std::move(on_started), std::move(*obstacle));
  if (count_free_slots() == 0) return fail_later(loop_, std::move(on_started), too_many_instances());
  const auto instance = std::make_shared<Instance>(services(), std::move(manifest));
  instances_.emplace(instance->id(), Entry{instance, starts_++});
  keep_guardian_if_needed();

  const auto finish = [instance, handle, admit = while_alive(weak_from_this(), &Registry::admit),
                       on_started = std::move(on_started)](const std::optional<Failure>& failure) {
    if (handle) handle->on_cancel(nullptr);
    if (failure) return instance->stop([on_started, failure] { on_started(*failure); });
    admit(*instance);
    on_started(instance);
  };
  instance->initialize([instance, activation, finish](const std::optional<Failure>& failure) {
    if (failure || activation == Activation::on_first_call) return finish(failure);
    instance->activate(finish);
  });
  if (handle) handle->on_cancel([instance] { instance->stop([] {}); });
}

void Registry::admit(Instance& instance) {
  const auto entry = instances_.find(instance.id());
  if (entry == instances_.end()) return;
  entry->second.is_listed = true;
  by_plugin_[{instance.manifest().id, entry->second.order}] = instance.id();
  instance.adopt_restart_policy();
  log({LogLevel::info, "started", fmt::format("started, pid {}", instance.pid()), instance.manifest().id,
       instance.id()});
}

void Registry::unlist(const Instance& instance) {
  const auto entry = instances_.find(instance.id());
  if (entry == instances_.end()) return;
  by_plugin_.erase({instance.manifest().id, entry->second.order});
  instances_.erase(entry);
}

void Registry::on_state_change(Instance& instance) {
  const State state = instance.state();
  const auto entry = instances_.find(instance.id());
  const bool is_listed = entry != instances_.end() && entry->second.is_listed;
  LogEntry log_entry{LogLevel::debug, to_string(state), std::string(to_string(state)), instance.manifest().id,
                     instance.id()};
  if (state == State::failed || state == State::restarting || state == State::idle) {
    log_entry.level = state == State::failed ? LogLevel::error : LogLevel::warning;
    log_entry.message += ": " + instance.failure()->message;
  } else if (is_listed && (state == State::stopped || state == State::reloaded)) {
    log_entry.level = LogLevel::info;
  }
  log(log_entry);
  if (state == State::restarting) ++restarts_[instance.manifest().id];
  std::erase_if(failed_, [&](const FailedInstance& failed) { return failed.id == instance.id(); });
  if (state == State::stopped) unlist(instance);
  keep_guardian_if_needed();
  if (state != State::failed) return;
  failed_.push_back({instance.id(), Clock::now() + options_->failed_instance_retention});
  forget_old_failures();
}

void Registry::forget_old_failures() {
  constexpr std::size_t kMaxFailedListed = 256;
  while (!failed_.empty() && (failed_.size() > kMaxFailedListed || failed_.front().expiry <= Clock::now())) {
    const auto entry = instances_.find(failed_.front().id);
    failed_.pop_front();
    if (entry == instances_.end()) continue;
    const std::shared_ptr<Instance> forgotten = entry->second.instance;
    unlist(*forgotten);
    // Once it is unlisted, nobody could stop the processes that its reloads replaced.
    forgotten->kill_replaced();
    turns_->forget_ended_of(forgotten->id());
  }
  keep_guardian_if_needed();
  if (failed_.empty()) return;
  failed_timer_.start(failed_.front().expiry - Clock::now(),
                      while_alive(weak_from_this(), &Registry::forget_old_failures));
}

void Registry::keep_guardian_if_needed() {
  if (instances_.empty()) {
    guardian_keeper_.reset();
    return;
  }
  if (guardian_keeper_) return;
  guardian_keeper_.emplace(loop_, guardian_, while_alive(weak_from_this(), [](Registry& self, std::string warning) {
                             self.log({LogLevel::warning, "guardian", std::move(warning)});
                           }));
}

Registry::Instances Registry::listed() const {
  std::map<std::uint64_t, std::shared_ptr<Instance>> by_age;
  for (const auto& [id, entry] : instances_) {
    if (entry.is_listed) by_age.emplace(entry.order, entry.instance);
  }
  Instances all;
  all.reserve(by_age.size());
  for (auto& [order, instance] : by_age) all.push_back(std::move(instance));
  return all;
}

Registry::Instances Registry::with_prefix(std::string_view prefix) const {
  Instances found;
  for (auto entry = instances_.lower_bound(prefix);
       found.size() < 2 && entry != instances_.end() && entry->first.starts_with(prefix); ++entry) {
    if (entry->second.is_listed) found.push_back(entry->second.instance);
  }
  return found;
}

Registry::Instances Registry::of_plugin(std::string_view plugin_id) const {
  Instances found;
  for (auto each = by_plugin_.lower_bound({std::string(plugin_id), 0});
       each != by_plugin_.end() && each->first.first == plugin_id; ++each)
    found.push_back(instances_.at(each->second).instance);
  return found;
}

void Registry::shut_down(std::function<void()> on_stopped) {
  shutting_down_ = true;
  Candidates candidates;
  for (const auto& [plugin_id, each] : trials_) candidates.insert(candidates.end(), each.begin(), each.end());
  const auto count_down = after_calls(instances_.size() + candidates.size() + 1, std::move(on_stopped));
  for (const auto& [id, entry] : std::map(instances_)) entry.instance->stop(count_down, dialects::StopReason::shutdown);
  for (const auto& candidate : candidates) candidate->stop(dialects::StopReason::shutdown, count_down);
  process::post(loop_, count_down);
}

void Registry::kill_now() {
  shutting_down_ = true;
  is_host_gone_ = true;
  failed_timer_.cancel();
  by_plugin_.clear();
  for (const auto& [id, entry] : std::exchange(instances_, {})) entry.instance->kill_now();
  for (const auto& [plugin_id, candidates] : std::map(trials_)) {
    for (const auto& candidate : candidates) candidate->kill_now();
  }
}

void Registry::pass_traffic_on(const std::string& instance_id, rpc::Traffic traffic) const {
  if (!is_host_gone_) options_->on_traffic(instance_id, std::move(traffic));
}

void Registry::log(const LogEntry& entry) const {
  if (options_->log && !is_host_gone_) process::call_guarded(loop_, [&] { options_->log(entry); });
}

}  // namespace plugboard::runtime
