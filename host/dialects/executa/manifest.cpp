#include <fmt/core.h>

#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/executa/launch.hpp"

namespace plugboard::dialects::executa {
namespace {

namespace fs = std::filesystem;

// For what the launcher never reads, and so cannot be a reason not to start.
std::string text_or(const Config& value, const std::string& fallback) {
  return value.json().is_string() ? value.string() : fallback;
}

// The file's name tells which dialect an error is about, and package.json would tell the wrong one.
std::string with_file_name(const ConfigError& error) {
  return fmt::format("{}: {}", error.file.filename().string(), error.message);
}

void read_command(const Config& root, Manifest& manifest) {
  if (!root["command"].elements().empty()) {
    root["type"].expect(wire::JsonKind::string);
    manifest.command = root["command"].arguments();
    if (manifest.command.front().empty()) root["command"].fail("must name a program");
    manifest.entry = entry_of(manifest);
    allow_for_first_start(manifest);
    return;
  }
  const auto type = static_cast<ProjectType>(root["type"].choice({"python", "node", "go", "binary"}));
  try {
    use_default_command(type, manifest);
  } catch (const NotBuiltError& error) {
    throw NotBuiltError(root.file(), with_file_name(error));
  } catch (const ConfigError& error) {
    throw ConfigError(root.file(), with_file_name(error));
  }
}

}  // namespace

void read_settings(const Config& table, Manifest& manifest) {
  table.allow_only({"one_shot", "pretty", "initialize_timeout", "file_folders"});
  Settings settings{table["one_shot"].boolean_or(false), table["pretty"].boolean_or(false)};
  if (table["initialize_timeout"]) settings.initialize_timeout = table["initialize_timeout"].seconds();
  if (table["file_folders"]) {
    settings.file_folders.emplace();
    for (const std::string& folder : table["file_folders"].arguments())
      settings.file_folders->push_back(manifest.folder / folder);
  }
  manifest.settings = std::move(settings);
}

std::optional<Manifest> read_executa_json(const fs::path& file) {
  const Config root = Config::load(file, Config::Syntax::json);
  if (root["executa_type"].string_or("tool") == "skill") {
    Manifest skill = begin_manifest(dialect(), root["tool_id"] ? root["tool_id"] : root["slug"]);
    skill.dormant = "it is a skill, which has no process";
    return skill;
  }
  Manifest manifest = begin_manifest(dialect(), root["tool_id"]);
  manifest.display_name = text_or(root["name"], text_or(root["slug"], manifest.id));
  manifest.version = text_or(root["version"], "0.1.0");
  if (root["enabled"].json().raw() == "false") manifest.disabled = R"(its "enabled" is false)";
  try {
    read_command(root, manifest);
    read_settings(root["plugboard"], manifest);
  } catch (const ConfigError& error) {
    // Being unfinished is a usual reason to be disabled, and no problem until someone asks for the plugin.
    if (!manifest.disabled) throw;
    manifest.dormant = error.message;
  }
  return manifest;
}

void prepare_environment(const Manifest& manifest, process::Environment& inherited) {
  std::error_code unreadable;
  inherited["EXECUTA_HOME"] = manifest.folder.string();
  if (fs::is_directory(manifest.folder / "data", unreadable))
    inherited["EXECUTA_DATA"] = (manifest.folder / "data").string();
  // Only for the layout of a binary archive: in a source folder, lib/ holds something else.
  if (manifest.entry.parent_path() != manifest.folder / "bin") return;
  for (const char* name : {"lib64", "lib"}) {
    if (!fs::is_directory(manifest.folder / name, unreadable)) continue;
    std::string& path = inherited["LD_LIBRARY_PATH"];
    path.insert(0, (manifest.folder / name).string() + (path.empty() ? "" : ":"));
  }
}

}  // namespace plugboard::dialects::executa
