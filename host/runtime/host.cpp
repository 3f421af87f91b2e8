#include "plugboard/runtime/host.hpp"

#include <fmt/format.h>

#include "plugboard/runtime/finder.hpp"
#include "plugboard/runtime/registry.hpp"

namespace plugboard::runtime {
namespace {

std::shared_ptr<const HostOptions> with_absolute_paths(HostOptions options) {
  options.data_dir = std::filesystem::absolute(options.data_dir).lexically_normal();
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

}  // namespace

Host::Host(EventLoop& loop, HostOptions options)
    : loop_(loop),
      options_(with_absolute_paths(std::move(options))),
      finder_(std::make_shared<Finder>(loop, options_)),
      registry_(std::make_shared<Registry>(loop, options_)) {
  process::MemoryBudget::of(loop)->set_limit(options_->max_memory);
  registry_->remove_old_drafts();
}

Host::~Host() {
  registry_->kill_now();
  finder_->give_up();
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

void Host::check(const std::string& id, CheckHandler on_checked) {
  const auto begin = [registry = registry_, on_checked = std::move(on_checked)](Result<dialects::Manifest> manifest) {
    if (!manifest) return on_checked(manifest.failure());
    registry->check(std::move(*manifest), on_checked);
  };
  find_plugin_or_instance(finder_, id, find_instance(id), begin);
}

void Host::reload(const std::string& id, ReloadHandler on_reloaded) {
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
  if (found.size() == 1) return std::move(found.front());
  if (!found.empty()) {
    return refusal(
        FailureKind::wrong_state, "ambiguous_instance",
        fmt::format("the prefix {} is ambiguous: it fits {} and {}", wire::quote(id), found[0]->id(), found[1]->id()));
  }
  return refusal(
      FailureKind::not_found, "instance_not_found",
      fmt::format("there is no instance {}{}", wire::quote(id),
                  finder_->has_folder_for(std::string(id)) ? "; that is a plugin's id, so start the plugin and use "
                                                             "the instanceId of the reply"
                                                           : ""));
}

void Host::shut_down(std::function<void()> on_stopped) { registry_->shut_down(std::move(on_stopped)); }

bool Host::is_shutting_down() const { return registry_->is_shutting_down(); }

const std::map<std::string, std::uint64_t>& Host::restarts() const { return registry_->restarts(); }

}  // namespace plugboard::runtime
