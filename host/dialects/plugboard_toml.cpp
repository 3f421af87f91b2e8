#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/manifest.hpp"

namespace plugboard::dialects {
namespace {

std::optional<Duration> optional_seconds(const Config& value) {
  return value ? std::optional(value.seconds()) : std::nullopt;
}

Timeouts read_timeouts(const Config& table) {
  table.allow_only({"start", "call", "stop"});
  return {optional_seconds(table["start"]), optional_seconds(table["call"]), optional_seconds(table["stop"])};
}

RestartPolicy read_restart(const Config& table) {
  table.allow_only({"max", "window", "delay", "max_delay"});
  RestartPolicy policy{static_cast<int>(table["max"].integer(0, 1'000'000))};
  policy.window = optional_seconds(table["window"]).value_or(policy.window);
  policy.first_delay = optional_seconds(table["delay"]).value_or(policy.first_delay);
  policy.max_delay = optional_seconds(table["max_delay"]).value_or(std::max(policy.max_delay, policy.first_delay));
  return policy;
}

}  // namespace

Manifest read_plugboard_toml(const std::filesystem::path& file) {
  const Config root = Config::load(file, Config::Syntax::toml);
  const Dialect& dialect = *all_dialects()[root["dialect"].choice(dialect_names())];
  std::vector<std::string_view> keys{"id",      "dialect", "command",     "cwd",      "env",     "name",
                                     "version", "kind",    "description", "timeouts", "restart", "autostart"};
  if (dialect.read_settings) keys.push_back(dialect.name);
  root.allow_only(keys);
  Manifest manifest = begin_manifest(dialect, root["id"]);

  manifest.command = root["command"].arguments();
  if (manifest.command.empty() || manifest.command.front().empty()) root["command"].fail("must name a program");
  if (root["cwd"]) manifest.cwd = (manifest.folder / root["cwd"].argument()).lexically_normal();
  manifest.entry = entry_of(manifest);
  manifest.environment = read_environment(root["env"]);

  manifest.display_name = root["name"].string_or(manifest.id);
  manifest.version = root["version"].string_or(manifest.version);
  manifest.kind = root["kind"].string_or(manifest.kind);
  if (manifest.kind == "agent") {
    manifest.agent = AgentMetadata{manifest.command.front(), manifest.display_name};
    if (root["description"]) manifest.agent->description = root["description"].string();
  }
  manifest.autostart = root["autostart"].boolean_or(false);
  manifest.timeouts = read_timeouts(root["timeouts"]);
  allow_for_first_start(manifest);
  if (root["restart"]) manifest.restart = read_restart(root["restart"]);
  if (dialect.read_settings) dialect.read_settings(root[dialect.name], manifest);
  return manifest;
}

}  // namespace plugboard::dialects
