#include <filesystem>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using transcript::with_member;
using wire::JsonView;

Verdict creates_session(Probe& plugin) {
  create_session(plugin, session_params(plugin));
  return pass();
}

Verdict gives_distinct_ids(Probe& plugin) {
  const std::string first = new_session(plugin);
  return plugin.about_last_answer(
      expect(new_session(plugin) != first, "two sessions have the id " + wire::quote(first)));
}

Verdict takes_more_folders(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.additionalDirectories");
  const std::filesystem::path file = plugin.write_file("more/note.txt", "");
  create_session(plugin, with_member(JsonView(session_params(plugin)), "additionalDirectories",
                                     wire::ArrayWriter().string(file.parent_path().string()).finish()));
  return pass();
}

constexpr std::string_view kTextBlocks = R"([{"type":"text","text":"Be brief."}])";

std::string with_system_prompt(const std::string& params, std::string_view mode, std::string_view blocks) {
  return with_member(JsonView(params), "systemPrompt",
                     wire::ObjectWriter().string("mode", mode).json("content", blocks).finish());
}

Verdict takes_system_prompt(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.systemPrompt");
  create_session(plugin, with_system_prompt(session_params(plugin), "append", kTextBlocks));
  return pass();
}

Verdict refuses_odd_system_prompt(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  const std::string session = new_session(plugin);
  close_session(plugin, session);
  plugin.provoke();
  const auto refuses = [&](const std::string& method, const std::string& params) {
    const Message& mode = plugin.call(method, with_system_prompt(params, "_plugboard", kTextBlocks), kAgentPatience);
    require_pass(expect_answer(mode.error.present(), method + " with an unknown mode of system prompt", mode));
    const std::string_view link = R"([{"type":"resource_link","name":"none","uri":"file:///dev/null"}])";
    const Message& content = plugin.call(method, with_system_prompt(params, "append", link), kAgentPatience);
    require_pass(expect_answer(content.error.present(), method + " with a link as its system prompt", content));
  };
  refuses("session/new", session_params(plugin));
  if (agent.agent_has("loadSession")) refuses("session/load", session_params(plugin, session));
  if (agent.agent_has("sessionCapabilities.resume")) refuses("session/resume", session_params(plugin, session));
  return pass();
}

Verdict closes(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.close");
  plugin.succeed("session/close", only_session(new_session(plugin)), kAgentPatience);
  return pass();
}

Verdict closes_again(Probe& plugin) {
  const std::string session = new_session(plugin);
  close_session(plugin, session);
  const Message& again = plugin.call("session/close", only_session(session), kAgentPatience);
  require_pass(expect_answer(again.result.present(), "a second session/close", again));
  const Message& unknown = plugin.call("session/close", only_session(kNoSuchSession), kAgentPatience);
  return expect_answer(unknown.result.present(), "a session/close for no session", unknown);
}

}  // namespace

common::Rules session_rules() {
  return {
      {.id = kSessionCreated,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/new is answered with a result, or with -32000 if a login is needed",
       .usual_cause = "the agent fails to load its settings, or insists on a member that is optional",
       .fix = R"(answer {"sessionId": ...}; use -32000 when the user must authenticate)",
       .broken_by = "session-fails",
       .after = kInitializeAnswered,
       .check = creates_session},
      {.id = findings::kSessionShape,
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "the result of each session method has ACP's shape",
       .usual_cause = "a member is missing or is in snake_case, or a config option has no currentValue",
       .fix = "correct the member named",
       .broken_by = "no-session-id",
       .after = kSessionCreated},
      {.id = findings::kNullResult,
       .level = Level::info,
       .clause = "Sessions",
       .requirement = "a session method with nothing to say is answered with {}, not null",
       .usual_cause = "the handler returns nothing, as older examples do",
       .fix = "answer {}",
       .broken_by = "null-result",
       .after = kSessionCreated},
      {.id = "session/new/unique-id",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "each session has an id of its own",
       .usual_cause = "the id is a constant",
       .fix = "make a new id for each session, such as a UUID",
       .broken_by = "same-session-id",
       .after = kSessionCreated,
       .check = gives_distinct_ids},
      {.id = "session/new/additional-directories",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "additionalDirectories are accepted if they are advertised",
       .usual_cause = "the capability was set without the code behind it",
       .fix = "accept the member, or stop advertising it",
       .broken_by = "refuses-more-folders",
       .after = kSessionCreated,
       .check = takes_more_folders},
      {.id = "session/new/system-prompt",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "a system prompt of text is accepted if that is advertised",
       .usual_cause = "the capability was set without the code behind it",
       .fix = "accept the mode append, or stop advertising systemPrompt",
       .broken_by = "refuses-system-prompt",
       .after = kSessionCreated,
       .check = takes_system_prompt},
      {.id = "host-error/system-prompt",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "a system prompt that the agent cannot apply is an error",
       .usual_cause = "an unknown mode is taken for append, and other blocks are dropped",
       .fix = "answer with -32602, and open no session",
       .broken_by = "takes-any-system-prompt",
       .after = "session/new/system-prompt",
       .check = refuses_odd_system_prompt},
      {.id = "session/close/answered",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/close is answered with a result if it is advertised",
       .usual_cause = "the capability was set without the code behind it",
       .fix = "free the session, and answer {}",
       .broken_by = "close-fails",
       .after = kSessionCreated,
       .check = closes},
      {.id = "session/close/unknown-session",
       .level = Level::should,
       .clause = "Sessions",
       .requirement = "closing a session that is closed or unknown succeeds",
       .usual_cause = "the lookup's failure is passed on",
       .fix = "answer {} if there is nothing to close",
       .broken_by = "close-is-strict",
       .after = "session/close/answered",
       .check = closes_again},
  };
}

}  // namespace plugboard::conformance::acp
