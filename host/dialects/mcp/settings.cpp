#include "plugboard/dialects/mcp/settings.hpp"

#include <algorithm>

#include "plugboard/dialects/mcp/protocol.hpp"

namespace plugboard::dialects::mcp {

bool Settings::allows(const std::string& tool) const {
  if (enabled_tools && std::ranges::count(*enabled_tools, tool) == 0) return false;
  return std::ranges::count(disabled_tools, tool) == 0;
}

void read_settings(const Config& table, Manifest& manifest) {
  table.allow_only({"revision", "probe_timeout", "enabled_tools", "disabled_tools"});
  Settings settings;
  const std::vector<std::string_view> known(revisions::kNewestFirst.begin(), revisions::kNewestFirst.end());
  if (table["revision"]) settings.revision = known[table["revision"].choice(known)];
  if (table["probe_timeout"]) settings.probe_timeout = table["probe_timeout"].seconds();
  if (table["enabled_tools"]) settings.enabled_tools = table["enabled_tools"].arguments();
  if (table["disabled_tools"]) settings.disabled_tools = table["disabled_tools"].arguments();
  manifest.settings = std::move(settings);
}

}  // namespace plugboard::dialects::mcp
