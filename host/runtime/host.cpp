#include "plugboard/runtime/host.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/runtime/registry.hpp"

namespace plugboard::runtime {
namespace {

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
      registry_(std::make_shared<Registry>(loop, options_)) {}

Host::~Host() { registry_->kill_now(); }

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
  registry_->start(std::move(manifest), activation, std::move(on_started));
}

Result<dialects::Manifest> Host::find_plugin_or_instance(const std::string& id) {
  auto manifest = find_plugin(id);
  const auto instance = find_instance(id);
  return instance && !manifest ? find_plugin((*instance)->manifest().id) : manifest;
}

void Host::check(const std::string& id, CheckHandler on_checked) {
  auto manifest = find_plugin_or_instance(id);
  if (!manifest) return fail_later(loop_, std::move(on_checked), manifest.failure());
  registry_->check(std::move(*manifest), std::move(on_checked));
}

void Host::reload(const std::string& id, ReloadHandler on_reloaded) {
  auto manifest = find_plugin_or_instance(id);
  if (!manifest) return fail_later(loop_, std::move(on_reloaded), manifest.failure());
  const bool names_plugin = id == manifest->id || id == manifest->short_id;
  registry_->reload(std::move(*manifest), names_plugin ? instances() : registry_->with_prefix(id),
                    std::move(on_reloaded));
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
                  folders_.contains(std::string(id)) ? "; that is a plugin's id, so start the plugin and use "
                                                       "the instanceId of the reply"
                                                     : ""));
}

void Host::shut_down(std::function<void()> on_stopped) { registry_->shut_down(std::move(on_stopped)); }

bool Host::is_shutting_down() const { return registry_->is_shutting_down(); }

const std::map<std::string, std::uint64_t>& Host::restarts() const { return registry_->restarts(); }

}  // namespace plugboard::runtime
