#include "plugboard/dialects/executa/launch.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/program_name.hpp"

namespace plugboard::dialects::executa {
namespace {

namespace fs = std::filesystem;

// The first key of [project.scripts], in the order of the file.
std::optional<std::string> first_python_script(const fs::path& folder) {
  if (!has_file(folder / "pyproject.toml")) return std::nullopt;
  const auto scripts = Config::load(folder / "pyproject.toml", Config::Syntax::toml)["project"]["scripts"].members();
  const auto first = std::ranges::min_element(scripts, {}, [](const auto& script) {
    const wire::TextPosition position = script.second.position();
    return std::pair(position.line, position.column);
  });
  if (first == scripts.end()) return std::nullopt;
  if (first->first.find('\0') != std::string::npos) first->second.fail("has a NUL character in its name");
  return first->first;
}

std::vector<std::string> uv_command(const fs::path& folder, const std::string& tool_id) {
  // uv takes the ".." in a dependency's path by name, and so would lose its way from a link to the folder.
  std::error_code unreadable;
  const fs::path real = process::real_path(folder, unreadable);
  return {"uv", "run", "--project", (unreadable ? folder : real).string(),
          first_python_script(folder).value_or(tool_id)};
}

std::optional<Config> node_entry(const Config& package, const std::string& tool_id) {
  const Config bin = package["bin"];
  std::vector<Config> choices{bin};
  if (bin.json().is_object()) {
    choices.push_back(bin[tool_id]);
    for (const auto& [name, script] : bin.members()) choices.push_back(script);
  }
  choices.insert(choices.end(), {package["main"], package["module"]});
  const auto first = std::ranges::find_if(choices, [](const Config& each) { return !each.json().string().empty(); });
  return first == choices.end() ? std::nullopt : std::optional(*first);
}

std::string node_script(const fs::path& folder, const std::string& tool_id) {
  if (!has_file(folder / "package.json"))
    throw ConfigError(folder / "package.json", R"(is missing, and the type "node" needs it or a "command")");
  const Config package = Config::load(folder / "package.json", Config::Syntax::json);
  const auto entry = node_entry(package, tool_id);
  if (!entry)
    package.fail(R"(names no script to run: it needs "bin", "main" or "module", or executa.json needs a "command")");
  // The launcher takes any path that exists, and Node runs a folder too.
  const fs::path script = (folder / entry->argument()).lexically_normal();
  if (std::error_code unreadable; !fs::exists(script, unreadable))
    fail_for_missing_file(*entry, package.json()["scripts"]["build"].is_string());
  return script.string();
}

std::string node_tool_id(wire::JsonView package, const fs::path& folder) {
  const auto programs = package["bin"].members();
  std::string id = package["executa"]["tool_id"].string();
  if (id.empty() && !programs.empty()) id = programs.front().key.string();
  if (id.empty()) id = package["name"].string();
  if (id.empty()) id = folder.filename().string();
  // An id names a folder, so "@scope/name" loses its scope.
  return id.substr(id.rfind('/') + 1);
}

Manifest project_manifest(ProjectType type, const std::string& id, const fs::path& file, const fs::path& folder) {
  Manifest manifest = begin_manifest(dialect(), id, file);
  manifest.folder = folder;
  manifest.cwd = folder;
  manifest.version = "0.1.0";
  use_default_command(type, manifest);
  return manifest;
}

// The first file that is there decides, even if it has a fault.
std::optional<Manifest> read_project(const fs::path& folder) {
  if (const fs::path file = folder / "pyproject.toml"; has_file(file)) {
    const auto script = first_python_script(folder);
    if (!script) throw ConfigError(file, "has no entry in [project.scripts], so there is nothing to run");
    return project_manifest(ProjectType::python, *script, file, folder);
  }
  if (const fs::path file = folder / "package.json"; has_file(file)) {
    const Config package = Config::load(file, Config::Syntax::json);
    // Many a folder has one only for its tools.
    if (!node_entry(package, "") && !package["executa"]) return std::nullopt;
    return project_manifest(ProjectType::node, node_tool_id(package.json(), folder), file, folder);
  }
  if (const fs::path file = folder / "go.mod"; has_file(file)) {
    throw ConfigError(file,
                      R"(names no tool, so a Go plugin needs an executa.json: {"tool_id": "NAME", "type": "go"})");
  }
  const fs::path program = folder / "bin" / process::file_of_program(folder.filename().string());
  if (std::error_code unreadable; !fs::is_regular_file(program, unreadable)) return std::nullopt;
  return project_manifest(ProjectType::binary, folder.filename().string(), program, folder);
}

}  // namespace

void use_default_command(ProjectType type, Manifest& manifest) {
  const fs::path& folder = manifest.folder;
  switch (type) {
    case ProjectType::python: manifest.command = uv_command(folder, manifest.id); break;
    case ProjectType::node: manifest.command = {"node", node_script(folder, manifest.id)}; break;
    case ProjectType::go: manifest.command = {"go", "run", "."}; break;
    case ProjectType::binary:
      manifest.command = {(folder / "bin" / manifest.id).string()};
      manifest.timeouts.start = std::chrono::seconds(60);
      manifest.slow_start = "a packed binary may be unpacking itself";
      break;
  }
  manifest.entry = entry_of(manifest);
  allow_for_first_start(manifest);
}

std::optional<Manifest> read_bare_folder(const fs::path& folder) {
  try {
    return read_project(folder);
  } catch (const ConfigError& error) {
    // Nothing says that this folder was meant as a plugin, so its fault is no problem of the host's.
    Manifest broken{wire::printable(folder.filename().string()), &dialect(), {}};
    broken.kind = dialect().default_kind;
    broken.file = error.file;
    broken.folder = folder;
    broken.cwd = folder;
    broken.dormant = fmt::format("{}: {}", wire::printable(error.file.filename().string()), error.message);
    return broken;
  }
}

}  // namespace plugboard::dialects::executa
