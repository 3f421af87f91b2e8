#include <fmt/format.h>

#include "plugboard/cli/commands.hpp"
#include "plugboard/cli/named_plugin.hpp"
#include "plugboard/dialects/command_name.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/inspector/inspector.hpp"
#include "plugboard/process/browser.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/process/paths.hpp"

namespace plugboard::cli {
namespace {

std::optional<std::string> mistake_in(const InspectArguments& arguments) {
  if (arguments.plugin.empty() == arguments.command.empty())
    return "give either a plugin's id or folder, or its command after --; --help says more";
  if (!arguments.command.empty() && arguments.dialect.empty()) {
    return fmt::format("a command has no manifest to tell its dialect; choose one with --dialect ({})",
                       fmt::join(dialects::dialect_names(), ", "));
  }
  if (!arguments.plugin.empty() && !arguments.dialect.empty())
    return "--dialect is for a command after --; a plugin's manifest gives its own";
  return std::nullopt;
}

Result<dialects::Manifest> manifest_to_inspect(const InspectArguments& arguments, runtime::Host& host) {
  if (arguments.command.empty()) return find_named_plugin(host, arguments.plugin, [] {});
  dialects::Manifest manifest =
      dialects::manifest_for_command(*dialects::find_dialect(arguments.dialect), arguments.command);
  manifest.display_name = dialects::name_of_command(arguments.command);
  // The id also names the plugin's storage folder.
  manifest.id = manifest.display_name.substr(manifest.display_name.find_last_of(process::folder_separators()) + 1);
  return manifest;
}

}  // namespace

int inspect(runtime::HostOptions options, const InspectArguments& arguments) {
  if (const auto mistake = mistake_in(arguments)) return complain(*mistake, kCouldNotRun);
  const auto loop = process::make_event_loop();
  // These outlive the inspector, whose destructor completes a shutdown that is still under way.
  int signals_so_far = 0;
  bool has_stopped = false;
  inspector::Inspector inspector(*loop, {.host = std::move(options),
                                         .name = arguments.plugin,
                                         .read_manifest = std::bind_front(manifest_to_inspect, arguments),
                                         .port = arguments.port});
  const process::StopSignals signals(*loop, [&](int /*signal*/) {
    if (++signals_so_far == 1) inspector.shut_down([&] { has_stopped = true; });
  });
  const Result<std::string> address = inspector.open();
  if (!address) return complain(address.failure().message, kCouldNotRun);

  process::print(*address + '\n');
  const auto no_browser = arguments.opens_browser ? process::open_in_browser(*address) : std::nullopt;
  if (no_browser) complain(fmt::format("cannot open a browser, as {}; open that address yourself", *no_browser), 0);
  complain("the inspector runs until Ctrl-C", 0);
  process::run_until(*loop, [&] { return has_stopped || signals_so_far > 1; });
  return 0;
}

}  // namespace plugboard::cli
