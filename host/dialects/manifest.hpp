#pragma once

#include <any>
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

// What happens when a running plugin fails.
struct RestartPolicy {
  int max_restarts = 0;  // Within `window`. One more failure, and the instance has failed for good.
  Duration window = std::chrono::minutes(1);
  Duration first_delay = std::chrono::seconds(1);  // It doubles with each failure, up to `max_delay`.
  Duration max_delay = std::chrono::seconds(30);
  bool success_resets_delay = false;
  bool on_next_call = false;  // In place of all the above: the next call starts it again.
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
  std::optional<RestartPolicy> restart = {};  // If not the dialect's own.
  std::any settings = {};                     // The dialect's, of a type of its own.
  // If set, the manifest is sound but there is nothing to run, for this reason.
  std::optional<std::string> dormant = {};
  // If set, it runs only when it is named outright, for this reason. A scan lists it as dormant.
  std::optional<std::string> disabled = {};
  // What a first start may be busy with. If set, `timeouts.start` is our allowance for that, not the author's word.
  std::optional<std::string> slow_start = {};
  std::string short_id = {};  // If not empty, it names the plugin too, as long as no other has it.
  bool is_inferred = false;   // The folder has no manifest, and `file` is what it was recognised by.
  bool is_listed = false;     // It has no folder of its own: `file` lists it, perhaps with others.
  bool autostart = false;     // A host that serves starts it at once.

  template <typename Settings>
  [[nodiscard]] Settings settings_as() const {
    return settings.has_value() ? std::any_cast<Settings>(settings) : Settings();
  }
  [[nodiscard]] process::Command launch_command(process::Environment inherited) const;
};

// The manifest may be sound, but the file to run is one that a build makes, and is missing.
class NotBuiltError : public ConfigError {
 public:
  using ConfigError::ConfigError;
};

// The manifest of a plugin folder, or nothing if the folder is no plugin. Throws ConfigError for a broken one.
std::optional<Manifest> read_manifest(const std::filesystem::path& folder);

// The manifest of a plugin that is only a command, run in the current directory.
Manifest manifest_for_command(const Dialect& dialect, std::vector<std::string> command);

// A file that lists plugins of one dialect, which have no folders of their own.
struct PluginList {
  // Throws ConfigError if the whole file is broken. A fault in one entry goes to `problems`.
  using Reader = std::vector<Manifest> (*)(const std::filesystem::path& file, std::vector<ConfigError>& problems);

  std::filesystem::path file;
  Reader read;
};

Manifest read_plugboard_toml(const std::filesystem::path& file);

// For the dialects' readers: a manifest with its id checked, and its paths set from the file that `id` stands in.
Manifest begin_manifest(const Dialect& dialect, const Config& id);
// The same for an id that stands nowhere in `file`.
Manifest begin_manifest(const Dialect& dialect, const std::string& id, const std::filesystem::path& file);
// Gives a command that installs or compiles at its first start the time for that, unless the manifest sets its own.
void allow_for_first_start(Manifest& manifest);
// Throws ConfigError if it is there, but is no regular file.
bool has_file(const std::filesystem::path& file);
// Sorted by name. A `parent` that does not exist has none.
std::vector<std::filesystem::path> list_folders(const std::filesystem::path& parent,
                                                std::vector<ConfigError>& problems);
// By their names alone: links are not followed.
bool lies_inside(const std::filesystem::path& path, const std::filesystem::path& folder);
// The file that `relative` names, which must exist and lie inside `folder`.
std::filesystem::path file_inside(const std::filesystem::path& folder, const Config& relative);
// Throws NotBuiltError if the package has a build step or the path is one that a build makes, and else ConfigError.
[[noreturn]] void fail_for_missing_file(const Config& relative, bool has_build_step = false);

// The file that the manifest's command runs: the script after an interpreter if there is one, else the program.
std::filesystem::path entry_of(const Manifest& manifest);
bool is_semantic_version(const std::string& text);
process::Environment read_environment(const Config& table);
// The program that an environment variable names, or `fallback`.
std::string program_from(const char* variable, const std::string& fallback);

}  // namespace plugboard::dialects
