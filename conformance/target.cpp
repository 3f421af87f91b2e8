#include "plugboard/conformance/target.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/dialects/command_name.hpp"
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

ReverseReply read_reverse_reply(std::string method, const Config& entry) {
  const auto [params, result, error] = entry.json().pick("params", "result", "error");
  if (result.present() == error.present()) entry.fail(R"(must have either "result" or "error")");
  if (error.present() && !(error["code"].integer() && error["message"].is_string()))
    entry["error"].fail(R"(must have an integer "code" and a string "message")");
  return {std::move(method), wire::compact(params.raw()), wire::compact(result.raw_or(error.raw())), error.present()};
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

std::vector<SafeCall> read_calls(const fs::path& file) {
  const Config list = Config::load(file, Config::Syntax::json_with_comments);
  list.expect(wire::JsonKind::array);
  std::vector<SafeCall> calls;
  for (const Config& call : list.elements()) {
    const bool is_of_tool = call["tool"] || call["arguments"];
    const std::string_view name = is_of_tool ? "tool" : "method";
    const std::string_view input = is_of_tool ? "arguments" : "params";
    call.allow_only({name, input, "expect", "credentials"});
    if (call[input]) call[input].expect(wire::JsonKind::object);
    for (const auto& [key, value] : call["credentials"].members()) value.expect(wire::JsonKind::string);
    const auto json_of = [&](std::string_view key) { return call[key] ? wire::compact(call[key].json().raw()) : ""; };
    calls.push_back({call[name].string(), json_of(input), json_of("expect"), json_of("credentials")});
  }
  return calls;
}

std::vector<ReverseReply> read_reverse_replies(const fs::path& file) {
  const Config all = Config::load(file, Config::Syntax::json_with_comments);
  std::vector<ReverseReply> replies;
  if (all.json().is_array()) {
    for (const Config& entry : all.elements()) {
      entry.allow_only({"method", "params", "result", "error"});
      replies.push_back(read_reverse_reply(entry["method"].string(), entry));
    }
    return replies;
  }
  all.expect(wire::JsonKind::object);
  for (const auto& [method, value] : all.members()) {
    const auto [result, error] = value.json().pick("result", "error");
    const bool is_whole_answer = value.json().members().size() == 1 && (result.present() || error.present());
    replies.push_back(is_whole_answer ? read_reverse_reply(method, value)
                                      : ReverseReply{method, "", wire::compact(value.json().raw())});
  }
  return replies;
}

}  // namespace plugboard::conformance
