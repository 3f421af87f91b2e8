#include <fstream>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/process/program_name.hpp"
#include "plugboard/process/scripts.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using transcript::with_member;
using wire::JsonView;

constexpr std::string_view kTakesServer = "session/new/stdio-mcp-server";
constexpr std::string_view kKeepsSecret = "mcp/secret-kept";
// Its variable's name marks it as a credential, so reports hide it.
constexpr std::string_view kServerSecret = "plugboard-canary-6f1d2c9e7b4a";

// The mock stands in for a server with no tools. Its arguments and its input are noted.
std::string session_with_server(Probe& plugin) {
  const std::string script =
      plugin.write_file("mcp/server.jsonc", R"({"on": [{"method": "tools/list", "reply": {"tools": []}},
    {"method": "initialize", "reply": {"protocolVersion": "${params.protocolVersion}", "capabilities": {"tools": {}},
                                       "serverInfo": {"name": "plugboard", "version": "1"}}}]})");
  const std::string mock = process::own_program("plugboard-mock").string();
  const std::filesystem::path notes = plugin.scratch() / "mcp";
  const std::vector<std::string> recorded{mock, "record", "--dialect", "mcp", "-o", (notes / "input").string(),
                                          "--", mock,     "executa",   script};
  const std::vector<std::string> words =
      process::words_to_start(plugin.write_program("mcp/server", process::script_for(recorded, notes / "arguments")));
  wire::ArrayWriter arguments;
  for (std::size_t i = 1; i < words.size(); ++i) arguments.string(words[i]);
  const std::string server =
      wire::ObjectWriter()
          .string("name", "plugboard")
          .string("command", words.front())
          .json("args", arguments.finish())
          .json("env", fmt::format(R"([{{"name":"PLUGBOARD_CHECK_TOKEN","value":"{}"}}])", kServerSecret))
          .finish();
  const std::string params = with_member(JsonView(session_params(plugin)), "mcpServers", "[" + server + "]");
  return create_session(plugin, params).result["sessionId"].string();
}

// Each start of the server has a transcript of its own, with a number after `name`.
bool server_has_noted(Probe& plugin, std::string_view name, std::string_view text) {
  for (const auto& entry : std::filesystem::directory_iterator(plugin.scratch() / "mcp")) {
    if (!entry.path().filename().string().starts_with(name)) continue;
    std::ifstream notes(entry.path());
    for (std::string line; std::getline(notes, line);) {
      if (line.find(text) != std::string::npos) return true;
    }
  }
  return false;
}

Verdict takes_stdio_server(Probe& plugin) {
  session_with_server(plugin);
  return pass();
}

// An agent may connect as late as its first turn. One that uses no tools at all has no reason to.
Verdict connects_server(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  const auto is_connected = [&] { return server_has_noted(plugin, "input", R"("initialize")"); };
  const std::string session = session_with_server(plugin);
  if (!is_connected()) run_turn(plugin, session);
  if (is_connected()) return pass();
  if (!agent.agent_has("mcpCapabilities.http") && !agent.agent_has("mcpCapabilities.sse"))
    return gap("the agent starts no MCP server, and advertises no MCP transport");
  // A file gives no event.
  for (const auto deadline = Clock::now() + plugin.options().timeout; Clock::now() < deadline;) {
    if (plugin.happens_within(is_connected, kAfterwards)) return pass();
  }
  return fail("it advertises MCP transports, but a session and a turn went by with no initialize to its stdio server");
}

Verdict keeps_server_secret(Probe& plugin) {
  const std::string what = "the value of an MCP server's variable";
  plugin.watch_log_for(std::string(kServerSecret), {kKeepsSecret, fmt::format("it wrote {} to stderr", what)});
  const AcpConversation& agent = open(plugin);
  const std::string session = session_with_server(plugin);
  if (plugin.options().exercise) plugin.reply_to(prompt(plugin, session, kShortPrompt), kTurnPatience);
  if (agent.agent_has("sessionCapabilities.list"))
    plugin.call("session/list", wire::ObjectWriter().string("cwd", plugin.scratch().string()).finish(), kAgentPatience);
  if (plugin.options().exercise && agent.agent_has("loadSession")) {
    close_session(plugin, session);
    plugin.call("session/load", session_params(plugin, session), kAgentPatience);
  }
  listen_a_moment(plugin);
  for (const Message* message : agent.heard) {
    const std::size_t offset = message->payload.find(kServerSecret);
    if (offset != std::string::npos) return fail("it sent back " + what, excerpt(message->payload, offset));
  }

  return expect(!server_has_noted(plugin, "arguments", kServerSecret),
                fmt::format("it put {} on the server's command line", what));
}

Verdict ignores_stray_mcp_message(Probe& plugin) {
  plugin.open();
  plugin.collect_strays();
  plugin.notify("mcp/message", R"({"serverId":"none","requestId":"none","method":"notifications/progress"})");
  plugin.notify("mcp/message", "{}");
  return sends_no_stray_response(plugin, "it answered the notification mcp/message");
}

}  // namespace

common::Rules mcp_rules() {
  return {
      {.id = kTakesServer,
       .level = Level::must,
       .clause = "MCP servers",
       .requirement = "session/new accepts a stdio MCP server, which every agent must",
       .usual_cause = R"(such a server has no "type" member, and the parser insists on one)",
       .fix = R"(accept a server that is {name, command, args, env}, with no "type")",
       .broken_by = "refuses-mcp-servers",
       .after = kSessionCreated,
       .check = takes_stdio_server},
      {.id = "mcp/server-connected",
       .level = Level::should,
       .clause = "MCP servers",
       .requirement = "an agent that has MCP connects to the stdio server of its session",
       .usual_cause = "mcpServers is accepted and never read",
       .fix = "start each server, and send it initialize",
       .broken_by = "ignores-mcp-servers",
       .after = kTakesServer,
       .check = connects_server,
       .needs = Needs::exercise},
      {.id = kKeepsSecret,
       .level = Level::should,
       .clause = "MCP servers",
       .requirement = "the values in an MCP server's env go only to that server",
       .usual_cause = "each request is logged whole, or the session is stored and sent back as it came",
       .fix = "leave env out of logs, results and command lines",
       .broken_by = "logs-mcp-secrets",
       .after = kTakesServer,
       .check = keeps_server_secret},
      {.id = "host-error/stray-mcp-message",
       .level = Level::should,
       .clause = "MCP servers",
       .requirement = "an mcp/message notification for no server is ignored",
       .usual_cause = "its params are validated before its kind is looked at",
       .fix = "drop it, and send no response",
       .broken_by = "answers-mcp-message",
       .after = "jsonrpc/notification/unknown-ignored",
       .check = ignores_stray_mcp_message,
       .follows_from = {kNoReplyToNotifications}},
  };
}

}  // namespace plugboard::conformance::acp
