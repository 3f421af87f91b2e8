#include <fmt/format.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/gateway/http_endpoint.hpp"
#include "plugboard/process/burst_tuner.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::cli {

namespace {

using runtime::LogLevel;

// An allocation that fails has ended the work that needed it, and all else goes on.
void keep_running(EventLoop& loop, const runtime::Log& log, const std::function<bool()>& done) {
  for (bool has_failed = false; !done();) {
    try {
      if (has_failed)
        log({LogLevel::error, "out_of_memory",
             "an allocation failed; set --max-memory well below what the host may have"});
      has_failed = false;
      process::run_until(loop, done);
    } catch (const std::bad_alloc&) {
      // If it is the log that has failed, the loop must still get its turn.
      has_failed = !has_failed;
    }
  }
}

void explain_missing_gateway(http::Server& server) {
  const auto explain = [](const http::Request& /*request*/, const auto& responder) {
    const Failure missing{FailureKind::not_found, "route_not_found",
                          R"(there is no route "/mcp", since the host was started without --mcp)"};
    responder->respond(http::error_response(missing));
  };
  for (const char* const method : {"GET", "POST", "DELETE"})
    server.router().add(method, std::string(gateway::kHttpPath), explain);
}

bool has_found_nothing(const Result<runtime::Scan>& found) {
  return found && found->plugins.empty() && found->problems.empty() && found->dormant.empty();
}

// For the end of a line of the log.
std::string describe_offer(const McpArguments& mcp) {
  if (mcp.plugins.empty()) return "every plugin that has any";
  return wire::printable(fmt::format("{}", fmt::join(mcp.plugins, ", ")));
}

}  // namespace

void log_scan(const runtime::HostOptions& options, const Result<runtime::Scan>& found) {
  const runtime::Log& log = options.log;
  if (!found) return log({LogLevel::warning, "scan_failed", found.failure().message});
  log({LogLevel::info, "scanned",
       fmt::format("plugins found: {}; their folder is {}", found->plugins.size(),
                   process::absolute_path(options.plugins_dir()).lexically_normal().string())});
  for (const dialects::Manifest& plugin : found->dormant) log({LogLevel::info, "dormant", why_left_out(plugin)});
  for (const auto& [path, message] : found->problems)
    log({LogLevel::warning, "bad_manifest", fmt::format("{}: {}", path.string(), message)});
}

int serve(runtime::HostOptions host_options, http::ServerOptions server_options, LogOptions log_options,
          const std::optional<McpArguments>& mcp) {
  process::prepare_for_children();
  process::raise_descriptor_limit();
  const auto loop = process::make_event_loop();
  const process::BurstTuner tuner(*loop);
  const runtime::Log log = host_options.log = make_log(log_options);
  const auto give_up = [&](const Failure& why) {
    if (log_options.format == LogFormat::text) return complain(why.message, kCouldNotRun);
    log({LogLevel::error, "cannot_serve", why.message});
    return kCouldNotRun;
  };
  // These outlive the host, whose destructor completes a shutdown that is still under way.
  bool signalled = false;
  bool impatient = false;
  bool plugins_stopped = false;
  runtime::Host host(*loop, host_options);
  std::optional<gateway::Gateway> gateway;
  if (mcp) {
    auto options = gateway_options(host, *mcp, log);
    if (!options) return give_up(options.failure());
    gateway.emplace(host, host_options, std::move(*options));
  }
  const auto server = http::Server::start(host, std::move(server_options));
  if (!server) {
    Failure why = server.failure();
    if (why.code == "cannot_listen") why.message += "; --port chooses another";
    return give_up(why);
  }
  std::optional<gateway::HttpEndpoint> endpoint;
  if (gateway) {
    endpoint.emplace(*gateway, **server);
  } else {
    explain_missing_gateway(**server);
  }

  const process::StopSignals signals(*loop, [&](int /*signal*/) {
    impatient = signalled;
    signalled = true;
    log({LogLevel::info, "signal",
         impatient ? "killing the plugins" : "stopping the plugins; a second signal kills them"});
    if (!impatient) host.shut_down([&] { plugins_stopped = true; });
  });

  process::print(fmt::format("listening on {}\n", (*server)->url()));
  if (mcp) {
    log({LogLevel::info, "mcp",
         fmt::format("serving MCP at {}{}, with the tools of {}", (*server)->url(), gateway::kHttpPath,
                     describe_offer(*mcp))});
  }
  const auto on_scanned = [&](const Result<runtime::Scan>& found) {
    // With --mcp-plugin, "plugins found: 0" would read as a failure.
    if (mcp && !mcp->plugins.empty() && has_found_nothing(found)) return;
    if (found || !signalled) log_scan(host_options, found);
  };
  // Else a plugin that the gateway offers would have two instances.
  host.autostart(on_scanned, [&](const dialects::Manifest& plugin, const DoneHandler& done) {
    return gateway && gateway->start_early(plugin, done);
  });

  keep_running(*loop, log, [&] { return plugins_stopped || impatient; });
  bool clients_answered = false;
  if (endpoint) endpoint->end_streams();
  (*server)->close([&] { clients_answered = true; });
  keep_running(*loop, log, [&] { return clients_answered || impatient; });
  return 0;
}

}  // namespace plugboard::cli
