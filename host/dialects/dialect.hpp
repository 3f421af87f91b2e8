#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/rpc/protocol.hpp"

namespace plugboard::dialects {

class Driver;
struct DriverContext;

// The start of a conversation, as far as it has come.
struct Opening {
  std::string_view from_host;
  std::string_view from_plugin;
  wire::JsonView first_line;  // The host's, once it is whole and if it is JSON.
};

// How a host calls a tool.
struct ToolCallForm {
  std::string_view method;
  std::string_view name_member;  // Of the params.
};

// All that the rest of the host knows of a dialect.
struct Dialect {
  std::string_view name;
  const rpc::Protocol& protocol;  // As the host speaks it.
  std::string_view default_kind;
  Timeouts timeouts;  // All set.
  std::shared_ptr<Driver> (*make_driver)(DriverContext context);
  // The dialect's own manifest, if it has one. The reader gives nothing for a file that describes no plugin.
  std::string_view manifest_file = {};
  std::optional<Manifest> (*read_manifest)(const std::filesystem::path& file) = nullptr;
  // Reads the table of plugboard.toml that has the dialect's name, which may be absent, into `manifest.settings`.
  void (*read_settings)(const Config& table, Manifest& manifest) = nullptr;
  // Changes what a plugin inherits, before its manifest's own variables are added.
  void (*prepare_environment)(const Manifest& manifest, process::Environment& inherited) = nullptr;
  // For a folder with no manifest, which the dialect's own launcher may still start. One that is broken is dormant.
  std::optional<Manifest> (*read_bare_folder)(const std::filesystem::path& folder) = nullptr;
  // Given the plugins folder: the plugins that the dialect's own installer keeps deeper inside it.
  PluginList::Reader read_installed = nullptr;

  // The rest is for programs that play a plugin, or record one.
  const rpc::Protocol& played_protocol = protocol;  // If the host's will not do for the plugin's side.
  enum class AgentPlace { none, on_stdio, behind_plugin } agent_place = AgentPlace::none;  // Of an ACP agent.
  std::optional<ToolCallForm> tool_call = {};
  bool (*recognises)(const Opening& opening) = nullptr;

  bool tells_of_cancel = false;  // A call can be cancelled at no cost to the plugin, which then stops its work.
  bool is_serial = false;        // A call is refused while another is open.
  // Whether the host makes a plugin's folder in plugin-data/ before it starts. If not, a driver that uses it must.
  bool needs_storage_at_start = true;
  bool runs_batch_files = true;  // As a plugin's command, on Windows.
};

// In the order in which their manifests are looked for.
std::span<const Dialect* const> all_dialects();
std::vector<std::string_view> dialect_names();
// Null for an unknown name.
const Dialect* find_dialect(std::string_view name);

}  // namespace plugboard::dialects
