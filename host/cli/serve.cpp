#include <fmt/core.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/log.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::cli {

using runtime::LogLevel;

int serve(runtime::HostOptions host_options, http::ServerOptions server_options) {
  process::raise_descriptor_limit();
  const auto log = host_options.log;
  const auto loop = process::make_event_loop();
  // These outlive the host, whose destructor completes a shutdown that is still under way.
  bool signalled = false;
  bool impatient = false;
  bool plugins_stopped = false;
  runtime::Host host(*loop, std::move(host_options));
  const auto server = http::Server::start(host, std::move(server_options));
  if (!server) return complain(server.failure().message, kCouldNotRun);

  const process::StopSignals signals(*loop, [&](int /*signal*/) {
    impatient = signalled;
    signalled = true;
    log({LogLevel::info, "signal",
         impatient ? "killing the plugins" : "stopping the plugins; a second signal kills them"});
    if (!impatient) host.shut_down([&] { plugins_stopped = true; });
  });

  process::print(fmt::format("listening on {}\n", (*server)->url()));
  const runtime::Scan found = host.scan();
  log({LogLevel::info, "scanned", fmt::format("plugins found: {}", found.plugins.size())});
  for (const dialects::Manifest& plugin : found.dormant)
    log({LogLevel::info, "dormant", fmt::format("{} is left out: {}", plugin.folder.string(), *plugin.dormant)});
  for (const auto& [path, message] : found.problems)
    log({LogLevel::warning, "bad_manifest", fmt::format("{}: {}", path.string(), message)});

  process::run_until(*loop, [&] { return plugins_stopped || impatient; });
  bool clients_answered = false;
  (*server)->close([&] { clients_answered = true; });
  process::run_until(*loop, [&] { return clients_answered || impatient; });
  return 0;
}

}  // namespace plugboard::cli
