#include <algorithm>

#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/named_plugin.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/gateway/roster.hpp"
#include "plugboard/gateway/stdio_endpoint.hpp"
#include "plugboard/process/burst_tuner.hpp"

namespace plugboard::cli {
namespace {

// After the end of the input: for the requests that are open, and then for the client to take the last output.
constexpr auto kLastRequestsTime = std::chrono::seconds(2);
constexpr auto kLastAnswersTime = std::chrono::seconds(1);

std::optional<std::string> obstacle_to_offering(const dialects::Manifest& plugin,
                                                const std::vector<dialects::Manifest>& others) {
  const std::string name = "plugin " + wire::quote(plugin.id);
  if (!gateway::has_tools(plugin))
    return fmt::format("{} has no tools; it speaks the {} dialect", name, plugin.dialect->name);
  if (gateway::is_above_this_gateway(plugin))
    return fmt::format("{} is from {}, whose plugins the gateway that started this one serves", name,
                       plugin.file.string());
  const auto twin = std::ranges::find(others, plugin.id, &dialects::Manifest::id);
  if (twin == others.end()) return std::nullopt;
  if (twin->file == plugin.file) return name + " is given twice";
  return fmt::format("{} and {} have the same id, {}", twin->file.string(), plugin.file.string(),
                     wire::quote(plugin.id));
}

// Once, so that it is known whether there is just one.
std::vector<dialects::Manifest> installed_with_tools(runtime::Host& host, const runtime::HostOptions& options) {
  runtime::Scan scan = host.scan();
  log_scan(options, scan);
  std::erase_if(scan.plugins, [](const dialects::Manifest& plugin) {
    return !gateway::has_tools(plugin) || gateway::is_above_this_gateway(plugin);
  });
  if (scan.plugins.empty()) options.log({runtime::LogLevel::warning, "mcp", gateway::nothing_to_offer(options)});
  return std::move(scan.plugins);
}

}  // namespace

Result<gateway::Options> gateway_options(runtime::Host& host, const McpArguments& arguments, const runtime::Log& log) {
  gateway::Options options = arguments.options;
  if (options.bare_names && arguments.plugins.size() != 1)
    return invalid_request("--bare-names needs exactly one --mcp-plugin");
  if (arguments.plugins.empty()) return options;
  std::vector<dialects::Manifest>& plugins = options.plugins.emplace();
  std::vector<Failure> broken;
  for (const std::string& word : arguments.plugins) {
    auto plugin = find_named_plugin(host, word);
    if (plugin && plugin->dormant)
      plugin =
          invalid_request(fmt::format("plugin {} cannot be started: {}", wire::quote(plugin->id), *plugin->dormant));
    if (!plugin && plugin.failure().kind == FailureKind::not_found) return plugin.failure();
    if (!plugin) {
      broken.push_back(plugin.failure());
      continue;
    }
    if (auto obstacle = obstacle_to_offering(*plugin, plugins)) return invalid_request(std::move(*obstacle));
    plugins.push_back(std::move(*plugin));
  }
  // One that is broken does not hide the others.
  if (plugins.empty()) return broken.front();
  for (const Failure& failure : broken) log({runtime::LogLevel::warning, "bad_manifest", failure.message});
  return options;
}

int mcp(runtime::HostOptions host_options, const McpArguments& arguments, LogOptions log_options) {
  if (process::is_terminal(process::StandardStream::input))
    complain("waiting for an MCP client's messages on stdin; end with Ctrl-D", 0);
  process::ProtocolStreams streams = process::take_protocol_streams();
  process::raise_descriptor_limit();
  const auto loop = process::make_event_loop();
  const process::BurstTuner tuner(*loop);
  host_options.log = make_log(log_options);
  // It outlives the host, whose destructor completes a shutdown that is still under way.
  bool plugins_stopped = false;
  runtime::Host host(*loop, host_options);
  auto options = gateway_options(host, arguments, host_options.log);
  if (!options) return complain(options.failure().message, kCouldNotRun);
  if (!options->plugins) options->plugins = installed_with_tools(host, host_options);
  options->bare_names = options->plugins->size() == 1 && arguments.plugins.size() <= 1;
  gateway::Gateway gateway(host, std::move(host_options), std::move(*options));
  const gateway::StdioEndpoint endpoint(gateway, std::move(streams));

  // Clients send a second signal within moments, so none cuts short the plugins' time to stop.
  bool signalled = false;
  const process::StopSignals signals(*loop, [&](int /*signal*/) { signalled = true; });
  process::run_until(*loop, [&] { return signalled || endpoint.has_ended(); });
  process::run_until(*loop, [&] { return signalled || !endpoint.has_open_requests(); }, kLastRequestsTime);
  host.shut_down([&] { plugins_stopped = true; });
  process::run_until(*loop, [&] { return plugins_stopped; });
  process::run_until(*loop, [&] { return !endpoint.has_unsent_output(); }, kLastAnswersTime);
  return endpoint.problem() ? complain(*endpoint.problem(), kFailed) : 0;
}

}  // namespace plugboard::cli
