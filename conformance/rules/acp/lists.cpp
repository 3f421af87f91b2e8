#include <filesystem>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

constexpr std::string_view kLists = "session/list/answered";
constexpr std::string_view kFilters = "session/list/filters-by-folder";
constexpr std::string_view kDeletes = "session/delete/removes";
constexpr std::string_view kArchives = "session/archive/moves";

// The sessions of a folder, from all pages. `archived` is a value of that filter, or empty.
std::vector<JsonView> list(Probe& plugin, const std::filesystem::path& folder, std::string_view archived = {}) {
  constexpr int kMostPages = 20;
  open_with(plugin, "sessionCapabilities.list");
  std::vector<JsonView> sessions;
  JsonView cursor;
  for (int page = 0; page < kMostPages && (page == 0 || cursor.is_string()); ++page) {
    wire::ObjectWriter params;
    params.string("cwd", folder.string()).json("cursor", cursor.raw());
    if (!archived.empty()) params.string("archived", archived);
    const JsonView result = plugin.succeed("session/list", params.finish(), kAgentPatience).result;
    for (const JsonView session : result["sessions"].elements()) sessions.push_back(session);
    cursor = result["nextCursor"];
  }
  return sessions;
}

// Absent if it is not listed.
JsonView entry_of(Probe& plugin, const std::string& session, std::string_view archived = {}) {
  for (const JsonView entry : list(plugin, plugin.scratch(), archived)) {
    if (entry["sessionId"].equals(session)) return entry;
  }
  return {};
}

// Some agents store a session only at its first prompt.
std::string stored_session(Probe& plugin) {
  std::string session = new_session(plugin);
  const bool can_list = open(plugin).agent_has("sessionCapabilities.list");
  if (plugin.options().exercise && can_list && !entry_of(plugin, session).present())
    plugin.reply_to(prompt(plugin, session, kShortPrompt), kTurnPatience);
  return session;
}

Verdict not_stored(const Probe& plugin) {
  return gap(plugin.options().exercise ? "the agent does not list a session of the checker's"
                                       : "the agent does not store a session that has had no prompt (--exercise)");
}

Verdict lists(Probe& plugin) {
  list(plugin, plugin.scratch());
  plugin.succeed("session/list", "{}", kAgentPatience);
  return pass();
}

Verdict filters_list(Probe& plugin) {
  stored_session(plugin);
  const std::filesystem::path file = plugin.write_file("unused/note.txt", "");
  const std::vector<JsonView> found = list(plugin, file.parent_path());
  if (found.empty()) return pass();
  return plugin.about_last_answer(
      fail("its list for a new folder has the session " + describe(found.front()["sessionId"])));
}

Verdict refuses_bad_cursor(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.list");
  const Message& reply = plugin.call("session/list", R"({"cursor":"plugboard-no-such-cursor"})", kAgentPatience);
  return expect_answer(reply.is_error(wire::error_codes::kInvalidParams), "a session/list with a made-up cursor",
                       reply);
}

Verdict deletes(Probe& plugin) {
  const AcpConversation& agent = open_with(plugin, "sessionCapabilities.delete");
  const std::string session = stored_session(plugin);
  const auto is_listed = [&] {
    return agent.agent_has("sessionCapabilities.list") && entry_of(plugin, session).present();
  };
  // ACP leaves it to the agent whether an open session can be deleted.
  close_session(plugin, session);
  const bool was_listed = is_listed();
  const Message& reply = plugin.call("session/delete", only_session(session), kAgentPatience);
  if (reply.is_error(wire::error_codes::kMethodNotFound)) return expect_answer(false, "session/delete", reply);
  if (reply.error.present() && !agent.agent_has("sessionCapabilities.close"))
    return gap("the agent deletes no open session, and cannot close one");
  if (!was_listed) return not_stored(plugin);
  if (reply.error.present() && !reply.is_error(dialects::acp::kResourceNotFound))
    return expect_answer(false, "session/delete", reply);
  return plugin.about_last_answer(expect(!is_listed(), "a deleted session is still listed"));
}

Verdict deletes_unknown_session(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.delete");
  plugin.succeed("session/delete", only_session(kNoSuchSession), kAgentPatience);
  return pass();
}

// Checks all three views of the list.
void require_listed(Probe& plugin, const std::string& session, bool is_archived, std::string_view when) {
  for (const std::string_view view : {"", "only", "include"}) {
    const JsonView entry = entry_of(plugin, session, view);
    const bool belongs = view == "include" || (view == "only") == is_archived;
    const std::string place = view.empty() ? "the plain list" : fmt::format(R"(the list with "archived": "{}")", view);
    if (entry.present() != belongs)
      throw Interrupted{plugin.about_last_answer(
          fail(fmt::format("{}, a session is {} {}", when, belongs ? "missing from" : "in", place)))};
    const JsonView flag = entry["archived"];
    if (belongs && flag.raw() != (is_archived ? "true" : "false"))
      throw Interrupted{
          plugin.about_last_answer(fail(fmt::format(R"({}, a session's "archived" is {})", when, describe(flag))))};
  }
}

Verdict archives(Probe& plugin) {
  if (!open_with(plugin, "sessionCapabilities.archive").agent_has("sessionCapabilities.list"))
    return fail("it advertises sessionCapabilities.archive without list");
  const std::string session = stored_session(plugin);
  if (!entry_of(plugin, session).present()) return not_stored(plugin);
  for (const std::string_view method : {"session/archive", "session/unarchive"}) {
    // Doing it twice is harmless.
    plugin.succeed(method, only_session(session), kAgentPatience);
    plugin.succeed(method, only_session(session), kAgentPatience);
    require_listed(plugin, session, method == "session/archive", fmt::format("after {}", method));
  }
  if (!open(plugin).agent_has("sessionCapabilities.delete")) return pass();
  close_session(plugin, session);
  if (plugin.call("session/delete", only_session(session), kAgentPatience).error.present()) return pass();
  // One that is still in the plain list is for the rule on deleting.
  if (entry_of(plugin, session).present()) return pass();
  const bool is_archived =
      entry_of(plugin, session, "only").present() || entry_of(plugin, session, "include").present();
  return expect(!is_archived, "a deleted session is listed as archived");
}

Verdict refuses_bad_archiving(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.archive");
  plugin.provoke();
  const Message& listed = plugin.call("session/list", R"({"archived":"_plugboard"})", kAgentPatience);
  require_pass(
      expect_answer(listed.is_error(wire::error_codes::kInvalidParams), "a list with an unknown filter", listed));
  for (const std::string method : {"session/archive", "session/unarchive"}) {
    const Message& reply = plugin.call(method, only_session(kNoSuchSession), kAgentPatience);
    require_pass(expect_answer(reply.error.present(), method + " for no session", reply));
  }
  return pass();
}

}  // namespace

common::Rules list_rules() {
  return {
      {.id = kLists,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/list is answered with a result if it is advertised",
       .usual_cause = "it fails when there is no session yet",
       .fix = R"(answer {"sessions": [...]}, with an empty array if there are none)",
       .broken_by = "list-fails",
       .after = kSessionCreated,
       .check = lists},
      {.id = kFilters,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/list gives only the sessions of its cwd",
       .usual_cause = "the filter is ignored",
       .fix = "compare each session's cwd with params.cwd",
       .broken_by = "list-ignores-folder",
       .after = kLists,
       .check = filters_list},
      {.id = "session/list/bad-cursor",
       .level = Level::should,
       .clause = "Sessions",
       .requirement = "a cursor that the agent never gave gets the error -32602",
       .usual_cause = "it is taken for the first page, so a client can loop for ever",
       .fix = "answer with -32602",
       .broken_by = "list-ignores-cursor",
       .after = kInitializeAnswered,
       .check = refuses_bad_cursor,
       .follows_from = {kLists}},
      {.id = kDeletes,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "a session that is deleted is gone from later lists",
       .usual_cause = "it is removed from memory, but not from the store that the list reads",
       .fix = "answer {} once the session is gone from all that session/list reads",
       .broken_by = "delete-does-nothing",
       .after = kSessionCreated,
       .check = deletes,
       .follows_from = {kLists}},
      {.id = "session/delete/unknown-session",
       .level = Level::should,
       .clause = "Sessions",
       .requirement = "deleting an unknown session succeeds",
       .usual_cause = "the lookup's failure is passed on, so a repeated delete fails",
       .fix = "answer {} if there is nothing to delete",
       .broken_by = "delete-is-strict",
       .after = kSessionCreated,
       .check = deletes_unknown_session},
      {.id = kArchives,
       .level = Level::should,
       .clause = "Sessions",
       .requirement = "archiving a session moves it out of the plain list, and unarchiving moves it back",
       .usual_cause = "the list does not read the flag that session/archive sets",
       .fix = R"(filter the list by "archived", and give each entry that member)",
       .broken_by = "archive-does-nothing",
       .after = kFilters,
       .check = archives},
      {.id = "host-error/archive",
       .level = Level::should,
       .clause = "Errors",
       .requirement =
           R"(an unknown "archived" filter gets the error -32602, and archiving an unknown session an error)",
       .usual_cause = "they fall back to the default",
       .fix = "check both before you answer",
       .broken_by = "archives-anything",
       .after = kLists,
       .check = refuses_bad_archiving},
  };
}

}  // namespace plugboard::conformance::acp
