#include <utility>

#include <fmt/core.h>

#include "plugboard/conformance/machine.hpp"
#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

// The kinds of history that came for a session, on each side of the answer that opened it again.
struct Reopening {
  bool agent_spoke_live = false;
  std::set<std::string> before;
  std::set<std::string> after;
};

// A plan is a session's state as much as its history.
bool is_history(JsonView update) { return is_turn_content(update) && !update["sessionUpdate"].equals("plan"); }

Reopening reopen(Probe& plugin, std::string_view method, std::string_view capability) {
  AcpConversation& agent = open_with(plugin, capability);
  const std::string session = new_session(plugin);
  run_turn(plugin, session);
  listen_a_moment(plugin);
  // ACP does not say that a session can be opened while it is open.
  close_session(plugin, session);
  Reopening seen;
  std::string said;
  for (const Message* message : std::exchange(agent.updates, {})) {
    const JsonView update = message->params["update"];
    if (update["sessionUpdate"].equals("agent_message_chunk")) said += update["content"]["text"].string();
  }
  // Some agents report a missing login as a message, which is no part of the history.
  seen.agent_spoke_live = !said.empty() && !machine_trouble(said);
  const Message& reply = plugin.succeed(method, session_params(plugin, session), kAgentPatience);
  listen_a_moment(plugin);
  for (const Message* message : agent.updates) {
    const auto [named, update] = message->params.pick("sessionId", "update");
    if (!named.equals(session) || !is_history(update)) continue;
    std::set<std::string>& kinds = message->number < reply.number ? seen.before : seen.after;
    kinds.insert(update["sessionUpdate"].string());
  }
  return seen;
}

Verdict load_replays(Probe& plugin) {
  const Reopening seen = reopen(plugin, "session/load", "loadSession");
  // A lone message of the agent's may be a greeting, and no part of the history.
  const bool has_agents_part = seen.before.contains("agent_message_chunk") || !seen.agent_spoke_live;
  if (seen.after.contains("user_message_chunk") || seen.after.contains("tool_call") ||
      (seen.after.contains("agent_message_chunk") && !has_agents_part)) {
    return fail("it replayed the conversation after its answer to session/load", std::nullopt,
                {signs::kReplayedAfterAnswer});
  }
  if (!seen.before.contains("user_message_chunk")) return fail("session/load did not replay the user's message");
  return expect(has_agents_part, "session/load did not replay the agent's message");
}

Verdict resume_does_not_replay(Probe& plugin) {
  const Reopening seen = reopen(plugin, "session/resume", "sessionCapabilities.resume");
  return expect(seen.before.empty(), "it replayed the conversation for session/resume");
}

Verdict opens_no_unknown_session(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  const bool can_load = agent.agent_has("loadSession");
  const bool can_resume = agent.agent_has("sessionCapabilities.resume");
  if (!can_load && !can_resume) return skip("the agent advertises neither loadSession nor sessionCapabilities.resume");
  // So that there is a session for it to be taken for.
  const std::string known = new_session(plugin);
  if (plugin.options().exercise) plugin.reply_to(prompt(plugin, known, kShortPrompt), kTurnPatience);
  plugin.provoke();
  for (const std::string_view method : {"session/load", "session/resume"}) {
    const bool is_advertised = method == "session/load" ? can_load : can_resume;
    if (!is_advertised) continue;
    const std::size_t earlier = agent.updates.size();
    const Message& reply = plugin.call(method, session_params(plugin, kNoSuchSession), kAgentPatience);
    if (reply.error.present()) continue;
    for (std::size_t i = earlier; i < agent.updates.size(); ++i) {
      const JsonView update = agent.updates[i]->params["update"];
      if (!update["content"]["text"].equals(kShortPrompt)) continue;
      return fail(fmt::format("it answered a {} of an unknown id with the conversation of another session", method),
                  agent.updates[i]->evidence(update));
    }
    return expect_answer(false, fmt::format("a {} of an unknown id", method), reply);
  }
  plugin.discard_provoked_findings();
  return pass();
}

}  // namespace

common::Rules history_rules() {
  return {
      {.id = "session/load/replays",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/load replays the conversation as updates, before its answer",
       .usual_cause = "the session is restored in silence, or the updates follow the answer",
       .fix = "send each message as user_message_chunk or agent_message_chunk, and then answer",
       .broken_by = "silent-load",
       .after = kTurnEnds,
       .check = load_replays,
       .follows_from = {findings::kUnknownSession, findings::kUpdateShape},
       .causes = {{.sign = signs::kReplayedAfterAnswer,
                   .text = "the answer does not wait for the replay",
                   .broken_by = "replays-after-load"},
                  {.sign = signs::kMethodNotFound,
                   .text = "the method is advertised, but has no handler",
                   .broken_by = "lacks-load",
                   .fix = "serve session/load, or stop advertising it"}}},
      {.id = "session/resume/does-not-replay",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/resume succeeds if it is advertised, and replays nothing",
       .usual_cause = "it shares its code with session/load",
       .fix = "restore the session and answer, with no updates for its history",
       .broken_by = "resume-replays",
       .after = kTurnEnds,
       .check = resume_does_not_replay,
       .causes = {{.sign = signs::kMethodNotFound,
                   .text = "the method is advertised, but has no handler",
                   .broken_by = "lacks-resume",
                   .fix = "serve session/resume, or stop advertising it"}}},
      {.id = "session/load/unknown-session",
       .level = Level::should,
       .clause = "Isolation",
       .requirement = "loading or resuming an unknown session is an error",
       .usual_cause = "a failed lookup falls back to a new session, or to the latest",
       .fix = "answer with -32002, so that the client can tell its user that the session is gone",
       .broken_by = "loads-any-session",
       .after = kSessionCreated,
       .check = opens_no_unknown_session},
  };
}

}  // namespace plugboard::conformance::acp
