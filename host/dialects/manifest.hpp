#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/config.hpp"
#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/launcher.hpp"

namespace plugboard::dialects {

struct Dialect;

struct AgentMetadata {
  std::string cli;
  std::string display_name;
  std::optional<std::string> description = {};
};

// What is not set falls to the host's settings, and then to the dialect's.
struct Timeouts {
  std::optional<Duration> start = {};  // Each step of the handshake.
  std::optional<Duration> call = {};
  std::optional<Duration> stop = {};  // Each stage of stopping.
};

// All that the host knows of a plugin before it runs, whichever file it came from.
struct Manifest {
  std::string id;
  const Dialect* dialect = nullptr;
  std::vector<std::string> command;
  std::string display_name = id;
  std::string version = "0.0.0";
  std::string kind = "workbench";
  std::optional<AgentMetadata> agent = {};
  std::filesystem::path file = {};  // Paths are absolute.
  std::filesystem::path folder = {};
  std::filesystem::path entry = {};  // The plugin's main file.
  std::filesystem::path cwd = {};
  process::Environment environment = {};  // On top of what it inherits.
  Timeouts timeouts = {};

  [[nodiscard]] process::Command launch_command(process::Environment inherited) const;
};

// The manifest of a plugin folder, or nothing if the folder is no plugin. Throws ConfigError for a broken one.
std::optional<Manifest> read_manifest(const std::filesystem::path& folder);

// The manifest of a plugin that is only a command, run in the current directory.
Manifest manifest_for_command(const Dialect& dialect, std::vector<std::string> command);

// For the dialects' readers: a manifest with its id checked, and its paths set from the file that `id` stands in.
Manifest begin_manifest(const Dialect& dialect, const Config& id);
// The file that `relative` names, which must exist and lie inside `folder`.
std::filesystem::path file_inside(const std::filesystem::path& folder, const Config& relative);

}  // namespace plugboard::dialects
