#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/gateway/shared_plugin.hpp"

namespace plugboard::gateway {

using Plugins = std::vector<PluginPtr>;

// Whether it is of a dialect that has tools.
bool has_tools(const dialects::Manifest& plugin);
// A client's configuration may well list the gateway that reads it, which must not start itself without end.
bool is_above_this_gateway(const dialects::Manifest& plugin);

// The warning for a scan that finds no plugin with tools.
std::string nothing_to_offer(const runtime::HostOptions& options);

// The plugins that a gateway offers: those of its options, or else all that the host finds at the time.
class Roster : public std::enable_shared_from_this<Roster> {
 public:
  Roster(ContextPtr context, SharedPlugin::ChangeHandler on_change);

  [[nodiscard]] const Context& context() const { return *context_; }
  // Looks for plugins that have come or gone. `then` comes at once if there is no need.
  void refresh(std::function<void()> then);
  // The same, unless it has looked in the last second.
  void refresh_if_stale(std::function<void()> then);
  // For a plugin that a scan has found. Null if it is not offered.
  PluginPtr find_or_add(const dialects::Manifest& manifest);
  // Both are in the order of their ids.
  [[nodiscard]] Plugins all() const;
  [[nodiscard]] Plugins mcp_servers() const;
  // Whether there is an MCP server, or may be one later.
  [[nodiscard]] bool may_have_mcp_servers() const;

  // Once, when all tools are known: a mistyped glob would else offer what it was to hide.
  void warn_of_unmatched_globs();

  // The known plugin that has the prefix of this tool or prompt, or null.
  [[nodiscard]] PluginPtr owner_of(std::string_view offered_name) const;
  // The same among new ones too, and started.
  using FindHandler = std::function<void(const PluginPtr&, const std::optional<Failure>& failed_start)>;
  void start_owner_of(const std::string& offered_name, FindHandler on_found);

 private:
  [[nodiscard]] bool is_fixed() const { return context_->options.plugins.has_value(); }
  void add(dialects::Manifest manifest);
  void adopt(const runtime::Scan& scan);
  void announce(const SharedPlugin& plugin) const;

  ContextPtr context_;
  SharedPlugin::ChangeHandler on_change_;
  std::map<std::string, PluginPtr> plugins_;
  std::map<std::string, std::weak_ptr<Watches>> watches_;  // They outlast a plugin that is removed and comes back.
  std::optional<Clock::time_point> last_scan_;
  bool has_checked_globs_ = false;
};

}  // namespace plugboard::gateway
