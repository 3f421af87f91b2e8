#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "plugboard/dialects/acp/offer.hpp"
#include "plugboard/dialects/ora_ipc/dialect.hpp"
#include "plugboard/process/program_name.hpp"

namespace plugboard::dialects::ora_ipc {
namespace {

namespace fs = std::filesystem;

bool is_script(const fs::path& main) {
  constexpr std::array<std::string_view, 8> kExtensions{".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx"};
  return std::ranges::find(kExtensions, main.extension().string()) != kExtensions.end();
}

std::vector<std::string> tunnel_command(const std::string& cli, const Config& arguments, const acp::Offer& offer) {
  // The tunnel that was built with this program is preferred to any other on PATH.
  const fs::path sibling = process::own_program("plugboard-tunnel");
  std::error_code unreadable;
  const fs::path tunnel = fs::exists(sibling, unreadable) ? sibling : sibling.filename();
  std::vector<std::string> command{program_from("PLUGBOARD_TUNNEL", tunnel.string())};
  if (offer.files != acp::Offer::Files::none)
    command.emplace_back(offer.files == acp::Offer::Files::read ? "--fs-read" : "--fs");
  if (offer.terminals)
    command.insert(command.end(),
                   {"--terminal", fmt::format("--terminal-timeout={}", to_seconds(offer.terminal_timeout))});
  command.insert(command.end(), {"--", cli});
  std::ranges::copy(arguments ? arguments.arguments() : std::vector<std::string>{"acp"}, std::back_inserter(command));
  return command;
}

AgentMetadata read_agent(const Config& agent, const Manifest& plugin) {
  AgentMetadata metadata{agent["cli"] ? agent["cli"].argument() : plugin.id,
                         agent["displayName"].string_or(plugin.display_name)};
  if (metadata.cli.empty()) agent["cli"].fail("must name a program");
  if (agent["description"]) metadata.description = agent["description"].string();
  return metadata;
}

}  // namespace

std::optional<Manifest> read_package_json(const fs::path& file) {
  const Config package = Config::load(file, Config::Syntax::json);
  const Config ora = package["ora"];
  if (!ora) return std::nullopt;

  Manifest manifest = begin_manifest(dialect(), ora["id"]);
  manifest.version = package["version"].string_or(manifest.version);
  manifest.display_name = ora["displayName"].string_or(manifest.id);
  manifest.kind = ora["kind"].string_or(manifest.kind);
  if (manifest.kind == "agent") manifest.agent = read_agent(ora["agent"], manifest);

  if (manifest.agent && !ora["main"]) {
    manifest.command = tunnel_command(manifest.agent->cli, ora["agent"]["args"], acp::read_offer(ora["agent"]["acp"]));
    manifest.entry = manifest.command.front();
    return manifest;
  }
  if (manifest.agent && ora["agent"]["acp"])
    ora["agent"]["acp"].fail(R"(is only for the bundled tunnel; with "main", that script is the agent's client)");
  if (!ora["main"] && manifest.kind != "workbench") {
    ora["kind"].fail(
        fmt::format(R"(is {}, but the kinds are "agent" and "workbench", and only an agent needs no script)",
                    wire::quote(manifest.kind)));
  }
  manifest.entry = file_inside(manifest.folder, ora["main"]);
  if (is_script(manifest.entry)) manifest.command.push_back(program_from("ORA_BUN_PATH", "bun"));
  manifest.command.push_back(manifest.entry.string());
  return manifest;
}

}  // namespace plugboard::dialects::ora_ipc
