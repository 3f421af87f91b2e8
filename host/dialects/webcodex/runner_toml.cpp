#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/search_path.hpp"

namespace plugboard::dialects::webcodex {
namespace {

constexpr std::size_t kMaxProviders = 8;
constexpr std::size_t kMaxProviderIdBytes = 64;
constexpr std::size_t kMaxProviderNameBytes = 128;
constexpr std::size_t kMaxProgramBytes = 1024;
constexpr std::size_t kMaxCwdBytes = 4096;
constexpr std::size_t kMaxArguments = 64;
constexpr std::size_t kMaxArgumentBytes = 4096;
constexpr std::size_t kMaxAllArgumentsBytes = 16 * 1024;
constexpr std::int64_t kMaxTimeoutSeconds = 120;
constexpr auto kInitScriptTime = std::chrono::seconds(30);
constexpr std::array<std::string_view, 5> kRunnerSecrets{"WEBCODEX_TOKEN", "WEBCODEX_AGENT_TOKEN",
                                                         "WEBCODEX_USER_TOKEN", "WEBCODEX_PAT", "AUTHORIZATION"};

struct Settings {
  bool isolated = false;
  std::vector<std::string> path_prepend;
};

void remove_secrets(process::Environment& environment) {
  for (const std::string_view name : kRunnerSecrets) environment.erase(std::string(name));
}

std::string read_bounded_text(const Config& value, std::size_t max_bytes) {
  std::string text = value.argument();
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) value.fail("must not be blank");
  if (text.size() > max_bytes) value.fail(fmt::format("must be at most {} bytes", max_bytes));
  return text;
}

std::optional<Duration> read_timeout(const Config& value) {
  return value ? std::optional<Duration>(std::chrono::seconds(value.integer(1, kMaxTimeoutSeconds))) : std::nullopt;
}

std::vector<std::string> read_command(const Config& provider) {
  std::vector<std::string> command{read_bounded_text(provider["command"], kMaxProgramBytes)};
  const Config args = provider["args"];
  std::size_t total_bytes = 0;
  for (const Config& argument : args.elements()) {
    std::string text = argument.argument();
    if (text.size() > kMaxArgumentBytes) argument.fail(fmt::format("must be at most {} bytes", kMaxArgumentBytes));
    total_bytes += text.size();
    command.push_back(std::move(text));
  }
  if (command.size() > 1 + kMaxArguments || total_bytes > kMaxAllArgumentsBytes) {
    args.fail(
        fmt::format("must be at most {} strings, and {} KiB together", kMaxArguments, kMaxAllArgumentsBytes / 1024));
  }
  return command;
}

// The script runs in the shell that then becomes the provider, which so inherits whatever the script exports.
void run_after_init_script(Manifest& manifest, const Config& shell, const Config& profile) {
  const Config program = profile["program"] ? profile["program"] : shell["program"];
  const Config args = profile["args"] ? profile["args"] : shell["args"];
  std::vector<std::string> wrapper = args ? args.arguments() : std::vector<std::string>{"-c"};
  wrapper.insert(wrapper.begin(), program ? program.argument() : "sh");
  wrapper.push_back(
      fmt::format("trap 'echo {} >&2' EXIT\nset -e\nplugboard_init() {{\n{}\n:\n}}\n"
                  "plugboard_init </dev/null >&2\ntrap - EXIT\nunset {}\ncd \"$0\"\nexec \"$@\"",
                  kInitScriptFailed, profile["init_script"].argument(), fmt::join(kRunnerSecrets, " ")));
  wrapper.push_back(manifest.cwd.string());
  manifest.command.insert(manifest.command.begin(), wrapper.begin(), wrapper.end());
  manifest.timeouts.start = manifest.timeouts.start.value_or(*dialect().timeouts.start) + kInitScriptTime;
}

void apply_shell(Manifest& manifest, const Config& shell, const Config& own_profile) {
  const Config mode = shell["environment_mode"];
  Settings settings;
  if (mode) settings.isolated = mode.choice({"inherit", "isolated"}) == 1;
  if (shell["path_prepend"]) settings.path_prepend = shell["path_prepend"].arguments();
  manifest.settings = std::move(settings);
  manifest.environment = read_environment(shell["env"]);
  if (const Config name = own_profile ? own_profile : shell["default_profile"]) {
    const Config profile = shell["profiles"][name.string()];
    if (!profile) name.fail(fmt::format("is {}, but [shell.profiles] has no such entry", wire::quote(name.string())));
    for (const auto& [variable, value] : read_environment(profile["env"])) manifest.environment[variable] = value;
    if (profile["init_script"]) run_after_init_script(manifest, shell, profile);
  }
  remove_secrets(manifest.environment);
}

Manifest read_provider(const Config& root, const Config& provider) {
  Manifest manifest = begin_manifest(dialect(), provider["id"]);
  if (manifest.id.size() > kMaxProviderIdBytes ||
      manifest.id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
    provider["id"].fail(fmt::format("must be 1 to {} of a-z 0-9 _ - .", kMaxProviderIdBytes));
  }
  manifest.display_name = read_bounded_text(provider["name"], kMaxProviderNameBytes);
  if (const auto problem = check_text(manifest.display_name, 1, kMaxProviderNameBytes)) provider["name"].fail(*problem);
  manifest.command = read_command(provider);
  manifest.cwd = provider["cwd"] ? std::filesystem::path(read_bounded_text(provider["cwd"], kMaxCwdBytes))
                                 : std::filesystem::current_path();
  if (!process::is_absolute_path(manifest.cwd.string())) provider["cwd"].fail("must be an absolute path");
  manifest.entry = entry_of(manifest);

  const auto shared_timeout = read_timeout(root["plugins"]["request_timeout_secs"]);
  const auto own_timeout = read_timeout(provider["timeout_secs"]);
  manifest.timeouts.call = own_timeout ? own_timeout : shared_timeout;
  manifest.timeouts.start = manifest.timeouts.call;
  apply_shell(manifest, root["shell"], provider["profile"]);
  return manifest;
}

}  // namespace

std::vector<Manifest> read_runner_toml(const std::filesystem::path& file, std::vector<ConfigError>& problems) {
  const Config root = Config::load(process::absolute_path(file), Config::Syntax::toml);
  std::vector<Manifest> providers;
  std::size_t count = 0;
  for (const Config& provider : root["plugins"]["providers"].elements()) {
    ++count;
    try {
      if (count > kMaxProviders)
        provider.fail(fmt::format("is past the Runner's limit of {} providers", kMaxProviders));
      providers.push_back(read_provider(root, provider));
    } catch (const ConfigError& problem) {
      problems.push_back(problem);
    }
  }
  return providers;
}

void prepare_environment(const Manifest& manifest, process::Environment& inherited) {
  remove_secrets(inherited);
  const auto* const settings = std::any_cast<Settings>(&manifest.settings);
  if (!settings) return;
  if (settings->isolated) inherited = {{"PATH", process::default_search_path()}};
  std::vector<std::string> path = settings->path_prepend;
  if (inherited.contains("PATH")) path.push_back(inherited["PATH"]);
  if (!path.empty())
    inherited["PATH"] = fmt::format("{}", fmt::join(path, std::string{process::search_path_separator()}));
}

}  // namespace plugboard::dialects::webcodex
