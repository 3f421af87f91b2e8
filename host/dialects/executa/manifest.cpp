#include "plugboard/dialects/executa/dialect.hpp"

namespace plugboard::dialects::executa {
namespace {

namespace fs = std::filesystem;

enum class Type { python, node, go, binary };

std::string node_entry(const fs::path& folder, const std::string& tool_id) {
  const Config package = Config::load(folder / "package.json", Config::Syntax::json);
  const Config bin = package["bin"];
  for (const Config& entry : {bin.json().is_object() ? bin[tool_id] : bin, package["main"], package["module"]}) {
    if (entry) return file_inside(folder, entry).string();
  }
  package.fail(R"(names no script to run: it needs "bin", "main" or "module", or executa.json needs a "command")");
}

std::vector<std::string> default_command(Type type, const Manifest& manifest) {
  if (type == Type::python) return {"uv", "run", "--project", manifest.folder.string(), manifest.id};
  if (type == Type::node) return {"node", node_entry(manifest.folder, manifest.id)};
  if (type == Type::go) return {"go", "run", "."};
  return {(manifest.folder / "bin" / manifest.id).string()};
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
  manifest.display_name = root["name"].string_or(root["slug"].string_or(manifest.id));
  manifest.version = root["version"].string_or("0.1.0");
  const auto type = static_cast<Type>(root["type"].choice({"python", "node", "go", "binary"}));
  if (!root["enabled"].boolean_or(true)) {
    manifest.dormant = R"(its "enabled" is false)";
    return manifest;
  }
  manifest.command = root["command"] ? root["command"].arguments() : default_command(type, manifest);
  if (manifest.command.empty() || manifest.command.front().empty()) root["command"].fail("must name a program");
  manifest.entry = entry_of(manifest);
  // A packed binary may unpack itself at its first launch.
  if (type == Type::binary && !root["command"]) manifest.timeouts.start = std::chrono::seconds(60);
  read_settings(root["plugboard"], manifest);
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
