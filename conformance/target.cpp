#include "plugboard/conformance/target.hpp"

#include <fmt/format.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/wire/json_writer.hpp"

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

}  // namespace

Target Target::from_folder(const fs::path& folder, const std::string& dialect) {
  if (std::error_code unreadable; !fs::is_directory(folder, unreadable)) {
    throw CannotRun(fmt::format("{} is not a folder; to check a command, put it after -- and give {}", folder.string(),
                                how_to_choose()));
  }
  std::optional<dialects::Manifest> manifest;
  try {
    manifest = dialects::read_manifest(folder);
  } catch (const dialects::ConfigError& error) {
    const Dialect* const known = dialect.empty() ? dialect_of_broken(error.file) : &named(dialect);
    if (!known) throw CannotRun(error.what());
    return {{folder.string(), known, {}}, true, error.what()};
  }
  if (!manifest) {
    throw CannotRun(
        fmt::format("{} has no plugin manifest; add a plugboard.toml, or put the plugin's command after -- "
                    "and give {}",
                    folder.string(), how_to_choose()));
  }
  if (!dialect.empty() && &named(dialect) != manifest->dialect) {
    throw CannotRun(
        fmt::format("--dialect says {}, but {} says {}", dialect, manifest->file.string(), manifest->dialect->name));
  }
  if (manifest->dormant) throw CannotRun(fmt::format("{} cannot be started: {}", folder.string(), *manifest->dormant));
  return {std::move(*manifest), true};
}

Target Target::from_command(std::vector<std::string> command, const std::string& dialect) {
  if (dialect.empty())
    throw CannotRun("a command has no manifest to tell its dialect; choose one with " + how_to_choose());
  return {dialects::manifest_for_command(named(dialect), std::move(command))};
}

std::vector<SafeCall> read_calls(const fs::path& file) {
  const Config list = Config::load(file, Config::Syntax::json_with_comments);
  list.expect(wire::JsonKind::array);
  std::vector<SafeCall> calls;
  for (const Config& call : list.elements()) {
    const std::string_view name = call["tool"] ? "tool" : "method";
    const std::string_view input = call["tool"] ? "arguments" : "params";
    call.allow_only({name, input});
    if (call[input]) call[input].expect(wire::JsonKind::object);
    calls.push_back({call[name].string(), call[input] ? wire::compact(call[input].json().raw()) : ""});
  }
  return calls;
}

}  // namespace plugboard::conformance
