#include "plugboard/runtime/host.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/process/paths.hpp"
#include "plugboard/runtime/autostart.hpp"
#include "plugboard/runtime/finder.hpp"
#include "plugboard/runtime/registry.hpp"

namespace plugboard::runtime {
namespace {

std::shared_ptr<const HostOptions> with_absolute_paths(HostOptions options) {
  options.data_dir = process::absolute_path(options.data_dir).lexically_normal();
  return std::make_shared<const HostOptions>(std::move(options));
}

void find_plugin_or_instance(const std::shared_ptr<Finder>& finder, const std::string& id,
                             const Result<std::shared_ptr<Instance>>& instance, Finder::FindHandler on_found) {
  const std::string its_plugin = instance ? (*instance)->manifest().id : "";
  finder->find(id, [finder, its_plugin, on_found = std::move(on_found)](Result<dialects::Manifest> manifest) {
    if (manifest || its_plugin.empty()) return on_found(std::move(manifest));
    finder->find(its_plugin, on_found);
  });
}

Result<std::shared_ptr<Instance>> only_one_of(std::string_view plugin_id, Registry::Instances instances) {
  const auto is_ending = [](const auto& each) {
    return each->state() == State::failed || each->state() == State::stopping;
  };
  if (std::ranges::all_of(instances, is_ending)) return std::move(instances.back());
  std::erase_if(instances, is_ending);
  if (instances.size() == 1) return std::move(instances.front());
  return refusal(FailureKind::wrong_state, "ambiguous_instance",
                 fmt::format("plugin {} has {} instances, among them {} and {}; use the id of one",
                             wire::quote(plugin_id), instances.size(), instances[0]->id(), instances[1]->id()));
}

Autostart::Chosen chosen_for_autostart(const Finder& finder, const Result<Scan>& found,
                                       const std::vector<std::string>& named) {
  Autostart::Chosen chosen;
  for (const std::string& name : named) {
    Result<dialects::Manifest> plugin = found ? finder.choose(*found, name) : found.failure();
    const std::string id = plugin ? plugin->id : name;
    chosen.emplace(id, std::move(plugin));
  }
  if (!found) return chosen;
  for (const dialects::Manifest& plugin : found->plugins) {
    if (plugin.autostart) chosen.emplace(plugin.id, plugin);
  }
  return chosen;
}

}  // namespace

Host::Host(EventLoop& loop, HostOptions options)
    : loop_(loop),
      options_(with_absolute_paths(std::move(options))),
      finder_(std::make_shared<Finder>(loop, options_)),
      registry_(std::make_shared<Registry>(loop, options_)),
      autostart_(std::make_shared<Autostart>(while_alive(std::weak_ptr(registry_), &Registry::log))) {
  process::MemoryBudget::of(loop)->set_limit(options_->max_memory);
  registry_->remove_old_drafts();
}

Host::~Host() {
  registry_->kill_now();
  finder_->give_up();
  autostart_->give_up();
}

Scan Host::scan() { return finder_->scan(); }

void Host::scan_in_background(ScanHandler on_scanned) { finder_->scan(std::move(on_scanned)); }

Result<dialects::Manifest> Host::find_plugin(const std::string& plugin_id) { return finder_->find(plugin_id); }

void Host::start(const std::string& plugin_id, Activation activation, InstanceHandler on_started) {
  finder_->find(plugin_id, [registry = registry_, activation,
                            on_started = std::move(on_started)](Result<dialects::Manifest> manifest) {
    if (!manifest) return on_started(manifest.failure());
    registry->start(std::move(*manifest), activation, on_started);
  });
}

void Host::start(dialects::Manifest manifest, Activation activation, InstanceHandler on_started) {
  registry_->start(std::move(manifest), activation, std::move(on_started));
}

void Host::start(dialects::Manifest manifest, Activation activation, const std::shared_ptr<CallHandle>& handle,
                 InstanceHandler on_started) {
  registry_->start(std::move(manifest), activation, std::move(on_started), handle);
}

void Host::check(const std::string& id, CheckHandler on_checked) {
  const auto begin = [registry = registry_, on_checked = std::move(on_checked)](Result<dialects::Manifest> manifest) {
    if (!manifest) return on_checked(manifest.failure());
    registry->check(std::move(*manifest), on_checked);
  };
  find_plugin_or_instance(finder_, id, find_instance(id), begin);
}

void Host::reload(const std::string& id, ReloadHandler on_reloaded) {
  // It would else start a second instance.
  if (is_autostarting(id)) return when_autostarted(id, [this, id, on_reloaded] { reload(id, on_reloaded); });
  const auto begin = [registry = registry_, id,
                      on_reloaded = std::move(on_reloaded)](Result<dialects::Manifest> manifest) {
    if (!manifest) return on_reloaded(manifest.failure());
    const bool names_plugin = id == manifest->id || id == manifest->short_id;
    registry->reload(std::move(*manifest), names_plugin ? registry->listed() : registry->with_prefix(id), on_reloaded);
  };
  find_plugin_or_instance(finder_, id, find_instance(id), begin);
}

std::vector<std::shared_ptr<Instance>> Host::instances() const { return registry_->listed(); }

Result<std::shared_ptr<Instance>> Host::find_instance(std::string_view id) const {
  auto found = id.empty() ? Registry::Instances() : registry_->with_prefix(id);
  if (found.size() == 1 && found.front()->id() == id) return std::move(found.front());
  // A plugin's id, such as "db", is never taken for a prefix: it would sometimes reach a stranger's instance.
  const auto full_id = finder_->full_id_of(id);
  const std::string_view plugin_id = full_id ? *full_id : id;
  if (auto own = registry_->of_plugin(plugin_id); !own.empty()) return only_one_of(id, std::move(own));
  const auto not_found = [id](const std::string& more) {
    return refusal(FailureKind::not_found, "instance_not_found",
                   fmt::format("there is no instance {}{}", wire::quote(id), more));
  };
  if (const auto failure = autostart_->failure_of(plugin_id))
    return not_found("; its start with the host failed: " + failure->message + "; reload it to try again");
  if (full_id)
    return not_found("; that is a plugin's id, so start the plugin first, or have it start with the host (autostart)");
  if (found.empty()) return not_found("; if that is a plugin's id, start the plugin first");
  if (found.size() == 1) return std::move(found.front());
  return refusal(
      FailureKind::wrong_state, "ambiguous_instance",
      fmt::format("the prefix {} is ambiguous: it fits {} and {}", wire::quote(id), found[0]->id(), found[1]->id()));
}

void Host::autostart(ScanHandler on_scanned, StartHook take_over) {
  auto start_one = [registry = registry_, take_over = std::move(take_over)](const dialects::Manifest& plugin,
                                                                            const DoneHandler& done) {
    if (take_over && take_over(plugin, done)) return;
    registry->start(plugin, Activation::at_start, [done](const Result<std::shared_ptr<Instance>>& started) {
      done(started ? std::nullopt : std::optional(started.failure()));
    });
  };
  autostart_->expect_scan();
  finder_->scan([autostart = autostart_, finder = finder_, options = options_, on_scanned = std::move(on_scanned),
                 start_one = std::move(start_one)](const Result<Scan>& found) {
    autostart->start_all(chosen_for_autostart(*finder, found, options->autostart), start_one);
    if (on_scanned) on_scanned(found);
  });
}

bool Host::is_autostarting(std::string_view plugin_id) const {
  return autostart_->is_pending(finder_->full_id_of(plugin_id).value_or(std::string(plugin_id)));
}

void Host::when_autostarted(const std::string& plugin_id, std::function<void()> then) {
  autostart_->when_settled(finder_->full_id_of(plugin_id).value_or(plugin_id), std::move(then));
}

void Host::log(const LogEntry& entry) const { registry_->log(entry); }

void Host::shut_down(std::function<void()> on_stopped) { registry_->shut_down(std::move(on_stopped)); }

bool Host::is_shutting_down() const { return registry_->is_shutting_down(); }

const std::map<std::string, std::uint64_t>& Host::restarts() const { return registry_->restarts(); }

}  // namespace plugboard::runtime
