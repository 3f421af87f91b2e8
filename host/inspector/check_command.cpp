#include "plugboard/inspector/check_command.hpp"

#include <algorithm>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/program_name.hpp"

namespace plugboard::inspector {
namespace {

bool comes_from_list(const dialects::Manifest& plugin, const runtime::HostOptions& options) {
  std::error_code unreadable;
  return std::ranges::any_of(options.plugin_lists, [&](const dialects::PluginList& list) {
    return std::filesystem::equivalent(list.file, plugin.file, unreadable);
  });
}

void name_plugin(process::Command& check, const dialects::Manifest& plugin, const runtime::HostOptions& options) {
  std::vector<std::string>& words = check.argv;
  const bool is_from_list = comes_from_list(plugin, options);
  if (is_from_list && plugin.is_listed) {
    words.insert(words.end(), {"--mcp-config", plugin.file.string(), plugin.id});
  } else if (is_from_list || plugin.file.empty()) {
    words.insert(words.end(), {"--dialect", std::string(plugin.dialect->name), "--"});
    words.insert(words.end(), plugin.command.begin(), plugin.command.end());
    check.cwd = plugin.cwd;
    for (const auto& [name, value] : plugin.environment) check.environment[name] = value;
  } else {
    words.push_back(plugin.folder.string());
  }
}

}  // namespace

process::Command check_command(const runtime::HostOptions& options, const Result<dialects::Manifest>& plugin,
                               const std::string& name, const CheckChoices& choices) {
  process::Command check{.argv = {process::own_program("plugboard-check").string(), "--progress", "--html", "-"},
                         .environment = process::inherited_environment(options.inherited_variables)};
  if (choices.exercise) check.argv.emplace_back("--exercise");
  // By way of the environment, since any user can read a command line.
  for (const auto& [variable, value] : choices.credentials) {
    check.argv.push_back("--credential=" + variable);
    check.environment[variable] = value;
  }
  if (plugin) {
    name_plugin(check, *plugin, options);
  } else {
    check.argv.push_back(name);
  }
  return check;
}

}  // namespace plugboard::inspector
