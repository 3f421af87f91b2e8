#include "plugboard/runtime/host.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace plugboard::runtime {
namespace {

constexpr std::size_t kMaxFailedListed = 256;

std::shared_ptr<const HostOptions> with_absolute_paths(HostOptions options) {
  options.data_dir = std::filesystem::absolute(options.data_dir).lexically_normal();
  return std::make_shared<const HostOptions>(std::move(options));
}

// Nothing if no plugin goes by this name.
std::optional<Result<dialects::Manifest>> choose_plugin(const Scan& found, const std::string& id) {
  if (const auto plugin = std::ranges::find(found.plugins, id, &dialects::Manifest::id); plugin != found.plugins.end())
    return *plugin;

  std::vector<std::string_view> full_ids;
  for (const dialects::Manifest& plugin : found.plugins) {
    if (!id.empty() && plugin.short_id == id) full_ids.emplace_back(plugin.id);
  }
  if (full_ids.size() == 1) return *std::ranges::find(found.plugins, id, &dialects::Manifest::short_id);
  if (full_ids.size() > 1) {
    return refusal(FailureKind::bad_request, "ambiguous_plugin",
                   fmt::format("{} is ambiguous: it fits {}", wire::quote(id), fmt::join(full_ids, " and ")));
  }

  std::optional<dialects::Manifest> best;
  for (dialects::Manifest plugin : found.dormant) {
    if (id.empty() || (plugin.id != id && plugin.short_id != id)) continue;
    // It has now been named outright.
    if (plugin.dormant == plugin.disabled) plugin.dormant.reset();
    if (!best || (best->dormant && !plugin.dormant)) best = std::move(plugin);
  }
  if (!best) return std::nullopt;
  return std::move(*best);
}

}  // namespace

Host::Host(EventLoop& loop, HostOptions options)
    : loop_(loop),
      options_(with_absolute_paths(std::move(options))),
      guardian_(std::make_shared<const process::Guardian>()),
      failed_timer_(loop) {}

Host::~Host() {
  shutting_down_ = true;
  alive_.reset();
  for (const auto& [id, entry] : std::exchange(instances_, {})) entry.instance->kill_now();
}

Scan Host::scan() {
  Scan found = scan_plugins(options_->plugins_dir(), options_->plugin_lists);
  folders_.clear();
  for (const dialects::Manifest& plugin : found.plugins) {
    if (plugin.folder.parent_path() == options_->plugins_dir()) folders_.emplace(plugin.id, plugin.folder);
  }
  return found;
}

Result<dialects::Manifest> Host::find_plugin(const std::string& plugin_id) {
  // Reading only the folder that had this id last time keeps a start quick among many plugins.
  if (const auto known = folders_.find(plugin_id); known != folders_.end()) {
    try {
      if (auto manifest = dialects::read_manifest(known->second);
          manifest && manifest->id == plugin_id && !manifest->dormant && !manifest->disabled)
        return *manifest;
    } catch (const dialects::ConfigError&) {
      folders_.erase(known);  // The scan below reports it.
    }
  }
  const Scan found = scan();
  if (auto chosen = choose_plugin(found, plugin_id)) return std::move(*chosen);
  std::string message =
      fmt::format("there is no plugin {} in {}", wire::quote(plugin_id), options_->plugins_dir().string());
  if (!found.problems.empty()) {
    auto likeliest = std::ranges::find_if(found.problems, [&](const Problem& problem) {
      return problem.path.string().find("/" + plugin_id + "/", options_->plugins_dir().string().size()) !=
             std::string::npos;
    });
    if (likeliest == found.problems.end()) likeliest = found.problems.begin();
    message += fmt::format("; {} of the manifests there could not be used, such as {}: {}", found.problems.size(),
                           wire::printable(likeliest->path.string()), likeliest->message);
  }
  return refusal(FailureKind::not_found, failure_codes::kUnknownPlugin, std::move(message));
}

void Host::start(const std::string& plugin_id, Activation activation, InstanceHandler on_started) {
  auto manifest = find_plugin(plugin_id);
  if (!manifest) return fail_later(loop_, std::move(on_started), manifest.failure());
  start(std::move(*manifest), activation, std::move(on_started));
}

void Host::start(dialects::Manifest manifest, Activation activation, InstanceHandler on_started) {
  launch(std::move(manifest), activation,
         [admit = while_alive(std::weak_ptr(alive_), &Host::admit),
          on_started = std::move(on_started)](Result<std::shared_ptr<Instance>> started) {
           if (started) admit(**started);
           on_started(std::move(started));
         });
}

void Host::launch(dialects::Manifest manifest, Activation activation, InstanceHandler on_started) {
  if (manifest.dormant) {
    return fail_later(
        loop_, std::move(on_started),
        refusal(FailureKind::bad_request, "plugin_not_runnable",
                fmt::format("plugin {} cannot be started: {}", wire::quote(manifest.id), *manifest.dormant)));
  }
  if (shutting_down_) {
    return fail_later(loop_, std::move(on_started),
                      refusal(FailureKind::wrong_state, failure_codes::kStopping, "the host is shutting down"));
  }
  if (instances_.size() - failed_.size() >= options_->max_instances) {
    return fail_later(
        loop_, std::move(on_started),
        refusal(FailureKind::busy, "too_many_instances",
                fmt::format("the limit of instances (max-instances) is {}; stop one first", options_->max_instances)));
  }
  const auto instance = std::make_shared<Instance>(
      Instance::Services{loop_, options_, guardian_, while_alive(std::weak_ptr(alive_), &Host::on_state_change)},
      std::move(manifest));
  instances_.emplace(instance->id(), Entry{instance, starts_++});

  const auto finish = [instance, on_started = std::move(on_started)](const std::optional<Failure>& failure) {
    if (failure) return instance->stop([on_started, failure] { on_started(*failure); });
    on_started(instance);
  };
  instance->initialize([instance, activation, finish](const std::optional<Failure>& failure) {
    if (failure || activation == Activation::on_first_call) return finish(failure);
    instance->activate(finish);
  });
}

void Host::admit(Instance& instance) {
  const auto entry = instances_.find(instance.id());
  if (entry == instances_.end()) return;
  entry->second.listed = true;
  instance.adopt_restart_policy();
  log(LogLevel::info, instance, "started", fmt::format("started, pid {}", instance.pid()));
}

void Host::on_state_change(Instance& instance) {
  const State state = instance.state();
  const auto entry = instances_.find(instance.id());
  const bool listed = entry != instances_.end() && entry->second.listed;
  if (state == State::failed || state == State::restarting || state == State::idle) {
    log(state == State::failed ? LogLevel::error : LogLevel::warning, instance, to_string(state),
        fmt::format("{}: {}", to_string(state), instance.failure()->message));
  } else if (listed && (state == State::stopped || state == State::reloaded)) {
    log(LogLevel::info, instance, to_string(state), std::string(to_string(state)));
  } else {
    log(LogLevel::debug, instance, to_string(state), std::string(to_string(state)));
  }
  if (state == State::restarting) ++restarts_[instance.manifest().id];
  std::erase_if(failed_, [&](const auto& failed) { return failed.first == instance.id(); });
  if (state == State::stopped) instances_.erase(instance.id());
  if (state != State::failed) return;
  failed_.emplace_back(instance.id(), Clock::now() + options_->failed_instance_retention);
  forget_old_failures();
}

void Host::forget_old_failures() {
  for (; !failed_.empty() && (failed_.size() > kMaxFailedListed || failed_.front().second <= Clock::now());
       failed_.pop_front()) {
    instances_.erase(failed_.front().first);
  }
  if (!failed_.empty()) failed_timer_.start(failed_.front().second - Clock::now(), [this] { forget_old_failures(); });
}

std::vector<std::shared_ptr<Instance>> Host::instances() const {
  std::map<std::uint64_t, std::shared_ptr<Instance>> by_age;
  for (const auto& [id, entry] : instances_) {
    if (entry.listed) by_age.emplace(entry.order, entry.instance);
  }
  std::vector<std::shared_ptr<Instance>> listed;
  listed.reserve(by_age.size());
  for (auto& [order, instance] : by_age) listed.push_back(std::move(instance));
  return listed;
}

Result<std::shared_ptr<Instance>> Host::find_instance(std::string_view id) const {
  std::shared_ptr<Instance> found;
  for (auto entry = instances_.lower_bound(id);
       !id.empty() && entry != instances_.end() && entry->first.starts_with(id); ++entry) {
    if (!entry->second.listed) continue;
    if (found) {
      return refusal(
          FailureKind::wrong_state, "ambiguous_instance",
          fmt::format("the prefix {} is ambiguous: it fits {} and {}", wire::quote(id), found->id(), entry->first));
    }
    found = entry->second.instance;
  }
  if (found) return found;
  return refusal(
      FailureKind::not_found, "instance_not_found",
      fmt::format("there is no instance {}{}", wire::quote(id),
                  folders_.contains(std::string(id)) ? "; that is a plugin's id, so start the plugin and use "
                                                       "the instanceId of the reply"
                                                     : ""));
}

void Host::shut_down(std::function<void()> on_stopped) {
  shutting_down_ = true;
  const auto count_down = after_calls(instances_.size() + 1, std::move(on_stopped));
  for (const auto& [id, entry] : std::map(instances_)) entry.instance->stop(count_down, dialects::StopReason::shutdown);
  process::post(loop_, count_down);
}

void Host::log(LogLevel level, const Instance& instance, std::string_view event, std::string message) const {
  if (options_->log) options_->log({level, event, std::move(message), instance.manifest().id, instance.id()});
}

}  // namespace plugboard::runtime
