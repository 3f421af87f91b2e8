#include "plugboard/gateway/roster.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

// A digest of each file by which a gateway has started this process, or one above it.
constexpr const char* kAncestry = "PLUGBOARD_STARTED_FROM";

std::string digest_of_file(const dialects::Manifest& plugin) {
  constexpr std::size_t kDigits = 16;
  return wire::sha256(plugin.file.string()).substr(0, kDigits);
}

dialects::Manifest with_ancestry(dialects::Manifest plugin) {
  plugin.environment[kAncestry] = process::variable(kAncestry).value_or("") + digest_of_file(plugin) + ",";
  return plugin;
}

bool can_offer(const dialects::Manifest& plugin) { return has_tools(plugin) && !is_above_this_gateway(plugin); }

}  // namespace

bool has_tools(const dialects::Manifest& plugin) { return plugin.dialect->tool_call.has_value(); }

bool is_above_this_gateway(const dialects::Manifest& plugin) {
  return process::variable(kAncestry).value_or("").find(digest_of_file(plugin)) != std::string::npos;
}

std::string nothing_to_offer(const runtime::HostOptions& options) {
  return fmt::format("no plugin with tools is in {}; name a folder, or give --data-dir or --mcp-config",
                     process::absolute_path(options.plugins_dir()).string());
}

Roster::Roster(ContextPtr context, SharedPlugin::ChangeHandler on_change)
    : context_(std::move(context)), on_change_(std::move(on_change)) {
  if (!is_fixed()) return;
  for (const dialects::Manifest& manifest : *context_->options.plugins) add(manifest);
}

void Roster::add(dialects::Manifest manifest) {
  const std::string id = manifest.id;
  std::erase_if(watches_, [](const auto& each) { return each.second.expired(); });
  const auto watches = watches_.contains(id) ? watches_[id].lock() : std::make_shared<Watches>(context_);
  watches_[id] = watches;
  plugins_[id] = std::make_shared<SharedPlugin>(context_, with_ancestry(std::move(manifest)), on_change_, watches);
}

PluginPtr Roster::find_or_add(const dialects::Manifest& manifest) {
  if (!is_fixed() && !plugins_.contains(manifest.id) && can_offer(manifest)) add(manifest);
  const auto found = plugins_.find(manifest.id);
  return found != plugins_.end() && found->second->manifest().file == manifest.file ? found->second : nullptr;
}

void Roster::refresh(std::function<void()> then) {
  if (is_fixed()) return then();
  context_->host.scan_in_background(
      while_alive(weak_from_this(), [then = std::move(then)](Roster& self, const Result<runtime::Scan>& scan) {
        if (scan) {
          self.adopt(*scan);
        } else {
          self.context_->warn(scan.failure().message);
        }
        then();
      }));
}

void Roster::refresh_if_stale(std::function<void()> then) {
  if (last_scan_ && Clock::now() - *last_scan_ < std::chrono::seconds(1)) return then();
  refresh(std::move(then));
}

void Roster::adopt(const runtime::Scan& scan) {
  std::map<std::string, PluginPtr> gone = std::exchange(plugins_, {});
  for (const dialects::Manifest& manifest : scan.plugins) {
    if (!can_offer(manifest)) continue;
    const auto known = gone.find(manifest.id);
    if (known != gone.end() && known->second->manifest().dialect == manifest.dialect) {
      known->second->adopt(with_ancestry(manifest));
      plugins_.insert(gone.extract(known));
    } else {
      add(manifest);
      if (last_scan_) announce(*plugins_.at(manifest.id));
    }
  }
  if (!last_scan_ && plugins_.empty()) context_->warn(nothing_to_offer(context_->host_options));
  last_scan_ = Clock::now();
  for (const auto& [id, plugin] : gone) {
    plugin->retire();
    announce(*plugin);
  }
}

void Roster::announce(const SharedPlugin& plugin) const {
  on_change_(plugin, mcp::kToolsChanged, "");
  if (!plugin.speaks_mcp()) return;
  on_change_(plugin, mcp::kPromptsChanged, "");
  on_change_(plugin, mcp::kResourcesChanged, "");
}

Plugins Roster::all() const {
  Plugins all;
  for (const auto& [id, plugin] : plugins_) all.push_back(plugin);
  return all;
}

Plugins Roster::mcp_servers() const {
  Plugins servers = all();
  std::erase_if(servers, [](const PluginPtr& plugin) { return !plugin->speaks_mcp(); });
  return servers;
}

bool Roster::may_have_mcp_servers() const {
  return !is_fixed() || std::ranges::any_of(plugins_, [](const auto& each) { return each.second->speaks_mcp(); });
}

void Roster::warn_of_unmatched_globs() {
  if (std::exchange(has_checked_globs_, true)) return;
  const auto check = [this](std::string_view option, const std::string& glob) {
    for (const auto& [id, plugin] : plugins_) {
      for (const std::string& tool : plugin->tools().own_names()) {
        if (plugin->naming().matches(glob, tool)) return;
      }
    }
    context_->warn(fmt::format("{} {} matches no tool", option, wire::quote(glob)));
  };
  for (const std::string& glob : context_->options.offered) check("--offer", glob);
  for (const std::string& glob : context_->options.hidden) check("--hide", glob);
}

PluginPtr Roster::owner_of(std::string_view offered_name) const {
  // Unless its id had to be changed, that is how the name starts.
  const auto named = plugins_.find(std::string(offered_name.substr(0, offered_name.find(kPrefixSeparator))));
  if (named != plugins_.end() && named->second->naming().without_prefix(offered_name)) return named->second;
  for (const auto& [id, plugin] : plugins_) {
    if (plugin->naming().without_prefix(offered_name)) return plugin;
  }
  return nullptr;
}

void Roster::start_owner_of(const std::string& offered_name, FindHandler on_found) {
  const auto start = [](const PluginPtr& plugin, FindHandler then) {
    if (!plugin) return then(nullptr, std::nullopt);
    plugin->when_started([weak = std::weak_ptr(plugin), then = std::move(then)](const std::optional<Failure>& failure) {
      then(weak.lock(), failure);
    });
  };
  if (const PluginPtr plugin = owner_of(offered_name)) return start(plugin, std::move(on_found));
  refresh([this, start, offered_name, on_found = std::move(on_found)] { start(owner_of(offered_name), on_found); });
}

}  // namespace plugboard::gateway
