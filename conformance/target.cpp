#include "plugboard/conformance/target.hpp"

#include <fmt/format.h>

#include "plugboard/dialects/command_name.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {
namespace {

namespace fs = std::filesystem;
using dialects::Config;
using dialects::Dialect;

std::string how_to_choose() { return fmt::format("--dialect ({})", fmt::join(dialects::dialect_names(), ", ")); }

const Dialect& named(const std::string& name) {
  if (const Dialect* dialect = dialects::find_dialect(name)) return *dialect;
  throw CannotRun(
      fmt::format("there is no dialect {}{}", wire::quote(name), wire::suggest(name, dialects::dialect_names())));
}

// A manifest that is broken may still show which dialect it is for.
const Dialect* dialect_of_broken(const fs::path& file) {
  for (const Dialect* dialect : dialects::all_dialects()) {
    if (file.filename() == dialect->manifest_file) return dialect;
  }
  try {
    return dialects::find_dialect(Config::load(file, Config::Syntax::toml)["dialect"].string());
  } catch (const dialects::ConfigError&) {
    return nullptr;
  }
}

// Such as a version of an installed Ora plugin.
std::optional<fs::path> plugin_inside(const fs::path& folder) {
  std::error_code unreadable;
  for (const fs::directory_entry& inner : fs::directory_iterator(folder, unreadable)) {
    for (const Dialect* dialect : dialects::all_dialects()) {
      if (!dialect->manifest_file.empty() && fs::exists(inner.path() / dialect->manifest_file, unreadable))
        return inner;
    }
    if (fs::exists(inner.path() / "plugboard.toml", unreadable)) return inner;
  }
  return std::nullopt;
}

}  // namespace

Target Target::from_folder(const fs::path& folder, const std::string& dialect) {
  if (std::error_code unreadable; !fs::is_directory(folder, unreadable)) {
    if (folder.extension() == ".json")
      throw CannotRun(
          fmt::format("{} is not a folder; for an MCP client's file, put --mcp-config before it", folder.string()));
    throw CannotRun(fmt::format("{} is not a folder; to check a command, put it after -- and give {}", folder.string(),
                                how_to_choose()));
  }
  std::optional<dialects::Manifest> manifest;
  try {
    manifest = dialects::read_manifest(folder);
  } catch (const dialects::NotBuiltError& error) {
    throw CannotRun(error.what());
  } catch (const dialects::ConfigError& error) {
    const Dialect* const known = dialect.empty() ? dialect_of_broken(error.file) : &named(dialect);
    if (!known) throw CannotRun(error.what());
    return {{folder.string(), known, {}}, true, error.what()};
  }
  if (!manifest) {
    if (const auto inner = plugin_inside(folder))
      throw CannotRun(fmt::format("{} has no plugin manifest; did you mean {}?", folder.string(), inner->string()));
    throw CannotRun(
        fmt::format("{} has no plugin manifest; add a plugboard.toml, or put the plugin's command after -- "
                    "and give {}",
                    folder.string(), how_to_choose()));
  }
  if (!dialect.empty() && &named(dialect) != manifest->dialect) {
    throw CannotRun(fmt::format("--dialect says {}, but {} {} {}", dialect, manifest->file.string(),
                                manifest->is_inferred ? "with no plugboard.toml beside it is started as" : "says",
                                manifest->dialect->name));
  }
  if (manifest->dormant) throw CannotRun(fmt::format("{} cannot be started: {}", folder.string(), *manifest->dormant));
  return {std::move(*manifest), true};
}

Target Target::from_command(std::vector<std::string> command, const std::string& dialect) {
  if (dialect.empty())
    throw CannotRun("a command has no manifest to tell its dialect; choose one with " + how_to_choose());
  Target target{dialects::manifest_for_command(named(dialect), std::move(command))};
  target.manifest.id = dialects::name_of_command(target.manifest.command);
  return target;
}

process::Command command_for(const dialects::Manifest& manifest) {
  process::Environment inherited = process::inherited_environment();
  for (const char* name : {"PYTHONUNBUFFERED", "_STDBUF_O"}) inherited.erase(name);
  return manifest.launch_command(std::move(inherited));
}

}  // namespace plugboard::conformance
