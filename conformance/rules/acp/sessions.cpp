#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/conversation.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/process/self.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using transcript::with_member;
using wire::JsonView;

constexpr std::string_view kLists = "session/list/answered";
constexpr std::string_view kDeletes = "session/delete/removes";
constexpr std::string_view kNoSuchSession = "00000000-0000-4000-8000-000000000000";
using dialects::acp::kResourceNotFound;

Verdict creates_session(Probe& plugin) {
  create_session(plugin, session_params(plugin));
  return pass();
}

Verdict gives_distinct_ids(Probe& plugin) {
  const std::string first = new_session(plugin);
  return expect(new_session(plugin) != first, "two sessions have the id " + wire::quote(first));
}

// The mock stands in for a server with no tools.
Verdict takes_stdio_server(Probe& plugin) {
  const std::string script = plugin.write_file("mcp.jsonc", R"({"on": [{"method": "tools/list", "reply": {"tools": []}},
    {"method": "initialize", "reply": {"protocolVersion": "${params.protocolVersion}", "capabilities": {"tools": {}},
                                       "serverInfo": {"name": "plugboard", "version": "1"}}}]})");
  const std::string server = wire::ObjectWriter()
                                 .string("name", "plugboard")
                                 .string("command", (process::own_folder() / "plugboard-mock").string())
                                 .json("args", wire::ArrayWriter().string("executa").string(script).finish())
                                 .json("env", "[]")
                                 .finish();
  create_session(plugin, with_member(JsonView(session_params(plugin)), "mcpServers", "[" + server + "]"));
  return pass();
}

Verdict takes_more_folders(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.additionalDirectories");
  const std::filesystem::path file = plugin.write_file("more/note.txt", "");
  create_session(plugin, with_member(JsonView(session_params(plugin)), "additionalDirectories",
                                     wire::ArrayWriter().string(file.parent_path().string()).finish()));
  return pass();
}

const Message& list(Probe& plugin, const std::filesystem::path& folder) {
  open_with(plugin, "sessionCapabilities.list");
  return plugin.succeed("session/list", wire::ObjectWriter().string("cwd", folder.string()).finish(), kAgentPatience);
}

Verdict lists(Probe& plugin) {
  list(plugin, plugin.scratch());
  return pass();
}

Verdict filters_list(Probe& plugin) {
  new_session(plugin);
  const Message& reply = list(plugin, std::filesystem::path(plugin.write_file("unused/note.txt", "")).parent_path());
  return expect_answer(reply.result["sessions"].elements().empty(), "a session/list for a new folder", reply);
}

Verdict refuses_bad_cursor(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call("session/list", R"({"cursor":"plugboard-no-such-cursor"})", kAgentPatience);
  return expect_answer(reply.error.present(), "a session/list with a made-up cursor", reply);
}

Verdict closes(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.close");
  plugin.succeed("session/close", only_session(new_session(plugin)), kAgentPatience);
  return pass();
}

Verdict deletes(Probe& plugin) {
  const bool can_list = open_with(plugin, "sessionCapabilities.delete").agent_has("sessionCapabilities.list");
  const std::string session = new_session(plugin);
  const auto is_listed = [&] {
    return can_list && std::ranges::any_of(list(plugin, plugin.scratch()).result["sessions"].elements(),
                                           [&](JsonView each) { return each["sessionId"].equals(session); });
  };
  const bool was_listed = is_listed();
  const Message& reply = plugin.call("session/delete", only_session(session), kAgentPatience);
  // Some agents store a session only at its first prompt.
  if (reply.error.present())
    return was_listed ? expect_answer(false, "session/delete", reply)
                      : skip("the agent does not store a session that has had no prompt");
  return expect(!is_listed(), "a deleted session is still listed");
}

Verdict deletes_unknown_session(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.delete");
  plugin.succeed("session/delete", only_session(kNoSuchSession), kAgentPatience);
  return pass();
}

// These two set what is set already, since an agent may remember a change.
Verdict sets_mode(Probe& plugin) {
  const auto [session, modes] = create_session(plugin, session_params(plugin)).result.pick("sessionId", "modes");
  if (!modes["currentModeId"].is_string()) return skip("the agent has no modes");
  plugin.succeed(
      "session/set_mode",
      wire::ObjectWriter().json("sessionId", session.raw()).json("modeId", modes["currentModeId"].raw()).finish(),
      kAgentPatience);
  return pass();
}

Verdict sets_option(Probe& plugin) {
  const auto [session, listed] =
      create_session(plugin, session_params(plugin)).result.pick("sessionId", "configOptions");
  const std::vector<JsonView> options = listed.elements();
  if (options.empty() || !options.front()["currentValue"].is_string()) return skip("the agent has no config options");
  const std::string params = wire::ObjectWriter()
                                 .json("sessionId", session.raw())
                                 .json("configId", options.front()["id"].raw())
                                 .json("value", options.front()["currentValue"].raw())
                                 .finish();
  const Message& reply = plugin.succeed("session/set_config_option", params, kAgentPatience);
  const JsonView after = reply.result["configOptions"];
  for (const JsonView option : options) {
    if (!after.is_array() ||
        std::ranges::any_of(after.elements(), [&](JsonView each) { return same_value(each["id"], option["id"]); }))
      continue;
    return fail(fmt::format("the answer to session/set_config_option lacks the option {}", describe(option["id"])),
                reply.evidence(after));
  }
  return pass();
}

Verdict refuses_bad_params(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call("session/new", R"({"cwd":7,"mcpServers":[]})", kAgentPatience);
  return expect_answer(reply.is_error(wire::error_codes::kInvalidParams), "a session/new with a number as cwd", reply);
}

Verdict refuses_unknown_session(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  const Message& reply =
      plugin.call("session/set_mode", with_member(JsonView(only_session(kNoSuchSession)), "modeId", R"("default")"),
                  kAgentPatience);
  if (reply.is_error(wire::error_codes::kMethodNotFound)) return skip("the agent has no modes");
  return expect_answer(reply.is_error(kResourceNotFound), "a session/set_mode for no session", reply);
}

Verdict refuses_unadvertised_method(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  const std::pair<std::string_view, std::string> gated[] = {{"loadSession", "session/load"},
                                                            {"sessionCapabilities.resume", "session/resume"},
                                                            {"sessionCapabilities.close", "session/close"}};
  plugin.provoke();
  for (const auto& [capability, method] : gated) {
    if (agent.agent_has(capability)) continue;
    const Message& reply = plugin.call(method, session_params(plugin, kNoSuchSession), kAgentPatience);
    if (!reply.is_error(wire::error_codes::kMethodNotFound))
      return expect_answer(false, method + ", which it does not advertise,", reply);
  }
  return pass();
}

}  // namespace

common::Rules session_rules() {
  return {
      {.id = kSessionCreated,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/new is answered with a result, or with -32000 if a login is needed",
       .cause = "the agent fails to load its settings, or insists on a member that is optional",
       .fix = R"(answer {"sessionId": ...}; use -32000 when the user must authenticate)",
       .broken_by = "session-fails",
       .after = kInitializeAnswered,
       .check = creates_session},
      {.id = findings::kSessionShape,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "the result of each session method has ACP's shape",
       .cause = "a member is missing or is in snake_case, or a config option has no currentValue",
       .fix = "correct the member named",
       .broken_by = "no-session-id",
       .after = kSessionCreated},
      {.id = "session/new/unique-id",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "each session has an id of its own",
       .cause = "the id is a constant",
       .fix = "make a new id for each session, such as a UUID",
       .broken_by = "same-session-id",
       .after = kSessionCreated,
       .check = gives_distinct_ids},
      {.id = "session/new/stdio-mcp-server",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/new accepts a stdio MCP server, which every agent must",
       .cause = R"(such a server has no "type" member, and the parser insists on one)",
       .fix = "read a server with no type as {name, command, args, env}",
       .broken_by = "refuses-mcp-servers",
       .after = kSessionCreated,
       .check = takes_stdio_server},
      {.id = "session/new/additional-directories",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "additionalDirectories are accepted if they are advertised",
       .cause = "the capability was set without the code behind it",
       .fix = "accept the member, or stop advertising it",
       .broken_by = "refuses-more-folders",
       .after = kSessionCreated,
       .check = takes_more_folders},
      {.id = kLists,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/list is answered with a result if it is advertised",
       .cause = "it fails when there is no session yet",
       .fix = R"(answer {"sessions": []})",
       .broken_by = "list-fails",
       .after = kSessionCreated,
       .check = lists},
      {.id = "session/list/filters-by-folder",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/list gives only the sessions of its cwd",
       .cause = "the filter is ignored",
       .fix = "compare each session's cwd with params.cwd",
       .broken_by = "list-ignores-folder",
       .after = kLists,
       .check = filters_list},
      {.id = "session/list/bad-cursor",
       .level = Level::should,
       .clause = "Sessions",
       .requirement = "a cursor that the agent never gave is an error",
       .cause = "it is taken for the first page, so a client can loop for ever",
       .fix = "answer with -32602",
       .broken_by = "list-ignores-cursor",
       .after = kLists,
       .check = refuses_bad_cursor},
      {.id = "session/close/answered",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/close is answered with a result if it is advertised",
       .cause = "the capability was set without the code behind it",
       .fix = "free the session, and answer {}",
       .broken_by = "close-fails",
       .after = kSessionCreated,
       .check = closes},
      {.id = kDeletes,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "a session that is deleted is gone from later lists",
       .cause = "it is removed from memory, but not from the store that the list reads",
       .fix = "remove it from both before you answer",
       .broken_by = "delete-does-nothing",
       .after = kSessionCreated,
       .check = deletes},
      {.id = "session/delete/unknown-session",
       .level = Level::should,
       .clause = "Sessions",
       .requirement = "deleting an unknown session succeeds",
       .cause = "the lookup's failure is passed on, so a repeated delete fails",
       .fix = "answer {} if there is nothing to delete",
       .broken_by = "delete-is-strict",
       .after = kSessionCreated,
       .check = deletes_unknown_session},
      {.id = findings::kModeListed,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "currentModeId is among availableModes",
       .cause = "the default mode is not listed",
       .fix = "list it too",
       .broken_by = "unlisted-mode",
       .after = kSessionCreated},
      {.id = "modes/set",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/set_mode is answered with a result if the session has modes",
       .cause = "modes are listed, but there is no handler",
       .fix = "set the mode, and answer {}",
       .broken_by = "set-mode-fails",
       .after = kSessionCreated,
       .check = sets_mode},
      {.id = "config/set-returns-all",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/set_config_option is answered with all the options",
       .cause = "only the option that was set comes back, so the client drops the others",
       .fix = "answer with the whole list",
       .broken_by = "set-option-gives-none",
       .after = kSessionCreated,
       .check = sets_option},
      {.id = "host-error/bad-params",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "params of the wrong type get the error -32602",
       .cause = "they are used without being checked",
       .fix = "validate the params first",
       .broken_by = "takes-any-folder",
       .after = kSessionCreated,
       .check = refuses_bad_params},
      {.id = "host-error/unknown-session",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "a request for an unknown session gets the error -32002",
       .cause = "the failed lookup is reported as any other fault, or not made",
       .fix = "answer with -32002, and the id in data.sessionId",
       .broken_by = "unknown-session-as-fault",
       .after = kSessionCreated,
       .check = refuses_unknown_session},
      {.id = "host-error/unadvertised-method",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "a method that the agent does not advertise gets the error -32601",
       .cause = "a stub answers in its place, or the capability was left out by mistake",
       .fix = "advertise the method, or remove it",
       .broken_by = "serves-unadvertised",
       .after = kInitializeAnswered,
       .check = refuses_unadvertised_method},
  };
}

}  // namespace plugboard::conformance::acp
