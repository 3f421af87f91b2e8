#include "plugboard/dialects/mcp/config_entry.hpp"

#include <algorithm>

#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/dialects/mcp/env_file.hpp"
#include "plugboard/dialects/mcp/settings.hpp"
#include "plugboard/dialects/variable_name.hpp"
#include "plugboard/process/paths.hpp"

namespace plugboard::dialects::mcp {
namespace {

// Clients spell the same thing in different ways. Absent if the entry has none of them.
Config first_of(const Config& entry, std::initializer_list<std::string_view> keys) {
  const auto* const found =
      std::ranges::find_if(keys, [&](std::string_view key) { return static_cast<bool>(entry[key]); });
  return entry[found == keys.end() ? *keys.begin() : *found];
}

std::vector<std::string> read_command(const Config& entry, const Variables& variables) {
  const Config program = entry["command"];
  std::vector<Config> words = program.json().is_array() ? program.elements() : std::vector{program};
  std::ranges::copy(entry["args"].elements(), std::back_inserter(words));
  std::vector<std::string> command;
  command.reserve(words.size());
  for (const Config& word : words) command.push_back(variables.expand(word));
  if (command.empty() || command.front().empty()) program.fail("must name a program");
  return command;
}

process::Environment read_variables(const Config& entry, const Variables& variables) {
  process::Environment environment;
  if (entry["envFile"]) environment = read_env_file(variables.workspace / variables.expand(entry["envFile"]));
  // So that they reach it under --inherit-env too.
  for (const Config& passed : entry["env_vars"].elements()) {
    const std::string name = passed.json().is_object() ? passed["name"].argument() : passed.argument();
    if (const auto value = process::variable(name.c_str())) environment[name] = *value;
  }
  for (const auto& [name, value] : first_of(entry, {"env", "environment"}).members()) {
    if (!is_variable_name(name)) value.fail("is not a variable's name");
    // VS Code takes numbers too.
    const bool is_scalar = value.json().is_number() || value.json().is_boolean();
    if (value) environment[name] = is_scalar ? std::string(value.json().raw()) : variables.expand(value);
  }
  return environment;
}

Timeouts read_entry_timeouts(const Config& entry) {
  const auto milliseconds = [](const Config& value) {
    return std::chrono::milliseconds(value.integer(1, static_cast<std::int64_t>(kMaxSeconds) * 1000));
  };
  Timeouts timeouts;
  if (entry["timeout"]) timeouts.call = milliseconds(entry["timeout"]);
  if (entry["startup_timeout_ms"]) timeouts.start = milliseconds(entry["startup_timeout_ms"]);
  if (entry["startup_timeout_sec"]) timeouts.start = entry["startup_timeout_sec"].seconds();
  if (entry["tool_timeout_sec"]) timeouts.call = entry["tool_timeout_sec"].seconds();
  return timeouts;
}

Settings read_tool_choice(const Config& entry) {
  Settings settings;
  if (const Config enabled = first_of(entry, {"enabled_tools", "includeTools"}))
    settings.enabled_tools = enabled.arguments();
  if (const Config disabled = first_of(entry, {"disabled_tools", "excludeTools"}))
    settings.disabled_tools = disabled.arguments();
  return settings;
}

}  // namespace

Manifest make_server(const std::string& name, const std::filesystem::path& file,
                     const std::function<void(Manifest&)>& complete) {
  // The id names a folder.
  std::string id = name;
  std::ranges::replace_if(id, [](char each) { return each == '/' || each == '\\'; }, '-');
  Manifest manifest = begin_manifest(dialect(), id, file);
  manifest.display_name = name;
  manifest.is_listed = true;
  if (id != name) manifest.short_id = name;
  try {
    complete(manifest);
  } catch (const MissingInput& missing) {
    manifest.dormant = missing.reason;
  }
  if (manifest.dormant) return manifest;
  manifest.entry = entry_of(manifest);
  allow_for_first_start(manifest);
  return manifest;
}

void read_entry(const Config& entry, const Variables& variables, Manifest& manifest) {
  entry.expect(wire::JsonKind::object);
  if (!entry["enabled"].boolean_or(true) || entry["disabled"].boolean_or(false)) manifest.disabled = "it is disabled";
  const std::string type = entry["type"].string_or("stdio");
  const bool has_only_url = !entry["command"] && first_of(entry, {"url", "httpUrl", "serverUrl"});
  if ((type != "stdio" && type != "local") || has_only_url) {
    manifest.dormant = kIsRemote;
    return;
  }
  // OpenCode turns off a server of another file in this way.
  if (manifest.disabled && !entry["command"]) {
    manifest.dormant = "it is disabled, and has no command here";
    return;
  }
  manifest.cwd = variables.workspace;
  if (entry["cwd"]) manifest.cwd = (variables.workspace / variables.expand(entry["cwd"])).lexically_normal();
  manifest.command = read_command(entry, variables);
  const std::string& program = manifest.command.front();
  const bool has_space_before_slash = program.find(' ') < program.find_first_of(process::folder_separators());
  if (has_space_before_slash && !has_file(manifest.cwd / program))
    entry["command"].fail(R"(has a space, but no shell splits it; put all that follows the program in "args")");
  manifest.environment = read_variables(entry, variables);
  manifest.timeouts = read_entry_timeouts(entry);
  manifest.settings = read_tool_choice(entry);
}

}  // namespace plugboard::dialects::mcp
