#include <algorithm>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/mcp/config_entry.hpp"
#include "plugboard/process/search_path.hpp"
#include "plugboard/process/system_name.hpp"
#include "plugboard/process/user_folders.hpp"

// A server as its author publishes it: in the registry's server.json, or in the manifest.json of a bundle.
namespace plugboard::dialects::mcp {
namespace {

using Words = std::vector<std::string>;

// Nothing for an optional input that has no value.
std::optional<std::string> input_or_none(const std::string& name, const std::optional<std::string>& fallback,
                                         bool is_required) {
  try {
    return input_named(name, fallback);
  } catch (const MissingInput&) {
    if (is_required) throw;
    return std::nullopt;
  }
}

std::optional<std::string> registry_value(const Config& input, const std::string& name) {
  if (!input["value"]) {
    const auto fallback = input["default"] ? std::optional(input["default"].argument()) : std::nullopt;
    return input_or_none(name, fallback, input["isRequired"].boolean_or(false));
  }
  std::string value = input["value"].argument();
  for (const auto& [key, variable] : input["variables"].members()) {
    const auto filling = registry_value(variable, key);
    if (!filling) return std::nullopt;
    boost::replace_all(value, "{" + key + "}", *filling);
  }
  return value;
}

void add_registry_arguments(const Config& arguments, Words& command) {
  for (const Config& argument : arguments.elements()) {
    const bool is_named = argument["type"].string_or("positional") == "named";
    const std::string name = is_named ? argument["name"].argument() : argument["valueHint"].string_or("argument");
    const auto value = registry_value(argument, boost::replace_first_copy(name, "--", ""));
    if (!value) continue;
    if (is_named) command.push_back(name);
    command.push_back(*value);
  }
}

void read_package(const Config& package, Manifest& manifest) {
  struct Registry {
    std::string_view type;
    Words runner;
    std::string_view before_version;
  };
  static const Registry kRegistries[] = {{"npm", {"npx", "--yes"}, "@"},
                                         {"pypi", {"uvx"}, "@"},
                                         {"nuget", {"dnx", "--yes"}, "@"},
                                         {"oci", {"docker", "run", "--rm", "--interactive"}, ""}};
  const std::string type = package["registryType"].string();
  const auto* const registry = std::ranges::find(kRegistries, type, &Registry::type);
  if (registry == std::end(kRegistries)) {
    manifest.dormant =
        fmt::format("its package is of the type {}, which has to be installed by hand", wire::quote(type));
    return;
  }
  manifest.command = registry->runner;
  Words& command = manifest.command;
  const std::string hint = package["runtimeHint"].string_or(command.front());
  // Another container engine takes Docker's arguments. Any other runner gets none of the usual one's.
  if (type == "oci") {
    command.front() = hint;
  } else if (hint != command.front()) {
    command = {hint};
  }
  add_registry_arguments(package["runtimeArguments"], command);
  for (const Config& variable : package["environmentVariables"].elements()) {
    const std::string name = variable["name"].argument();
    auto value = process::variable(name.c_str());
    if (!value) value = registry_value(variable, name);
    if (!value) continue;
    manifest.environment[name] = *value;
    if (type == "oci") command.insert(command.end(), {"--env", name});
  }
  command.push_back(package["identifier"].argument());
  if (package["version"] && !registry->before_version.empty())
    command.back().append(registry->before_version).append(package["version"].argument());
  if (type == "nuget") command.emplace_back("--");
  add_registry_arguments(package["packageArguments"], command);
}

// An input's values. In its variable, those of a list are separated as the folders of PATH are.
Words bundle_values(const std::string& key, const Config& option, const Variables& variables) {
  const Config preset = option["default"];
  const bool is_required = option["required"].boolean_or(false) && !preset;
  Words values;
  if (const auto given = input_or_none(key, std::nullopt, is_required)) {
    if (!option["multiple"].boolean_or(false)) return {*given};
    return boost::split(values, *given, boost::is_any_of(std::string{process::search_path_separator()}));
  }
  for (const Config& each : preset.json().is_array() ? preset.elements() : std::vector{preset}) {
    if (each) values.push_back(each.json().is_string() ? variables.expand(each) : std::string(each.json().raw()));
  }
  return values;
}

void read_bundle(const Config& root, Manifest& manifest) {
  const std::string home = process::home_folder().value_or("");
  Variables variables{.spelling = Variables::Spelling::braces,
                      .workspace = manifest.folder,
                      .own = {{"__dirname", manifest.folder.string()},
                              {"DESKTOP", home + "/Desktop"},
                              {"DOCUMENTS", home + "/Documents"},
                              {"DOWNLOADS", home + "/Downloads"}}};
  std::map<std::string, Words> inputs;  // By the whole of a reference to one.
  for (const auto& [key, option] : root["user_config"].members()) {
    const Words values = bundle_values(key, option, variables);
    inputs["${user_config." + key + "}"] = values;
    variables.own["user_config." + key] = boost::join(values, std::string{process::search_path_separator()});
  }
  const Config usual = root["server"]["mcp_config"];
  const Config ours = usual["platform_overrides"][process::system_name()];
  manifest.command = {variables.expand(ours["command"] ? ours["command"] : usual["command"])};
  for (const Config& argument : (ours["args"] ? ours["args"] : usual["args"]).elements()) {
    const auto input = inputs.find(argument.argument());
    const Words words = input == inputs.end() ? Words{variables.expand(argument)} : input->second;
    manifest.command.insert(manifest.command.end(), words.begin(), words.end());
  }
  for (const Config& table : {usual["env"], ours["env"]}) {
    for (const auto& [name, value] : table.members()) manifest.environment[name] = variables.expand(value);
  }
}

}  // namespace

Manifest read_registry_entry(const Config& root) {
  return make_server(root["name"].string(), root.file(), [&](Manifest& manifest) {
    manifest.version = root["version"].string_or(manifest.version);
    for (const Config& package : root["packages"].elements()) {
      if (package["transport"]["type"].string_or("stdio") == "stdio") return read_package(package, manifest);
    }
    manifest.dormant = kIsRemote;
  });
}

Manifest read_bundle_manifest(const Config& root) {
  return make_server(root["name"].string(), root.file(), [&](Manifest& manifest) {
    manifest.version = root["version"].string_or(manifest.version);
    read_bundle(root, manifest);
  });
}

}  // namespace plugboard::dialects::mcp
