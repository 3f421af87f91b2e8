#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"

namespace plugboard::conformance::acp {
namespace {

// How long a cancel gets to reach a turn that it should not.
constexpr auto kCancelReach = 3 * kAfterwards;

std::array<std::string, 2> two_sessions(Probe& plugin) {
  std::array sessions{new_session(plugin), new_session(plugin)};
  if (sessions[0] == sessions[1]) throw Interrupted{skip("the agent's sessions share one id")};
  return sessions;
}

// What the agent has said and thought in a session, since its updates were last cleared.
struct AgentText {
  std::string text;
  const Message* first = nullptr;

  [[nodiscard]] Evidence evidence() const { return first->evidence(first->params["sessionId"]); }
};

AgentText agent_text_in(const AcpConversation& agent, const std::string& session) {
  AgentText said;
  for (const Message* message : agent.updates) {
    const auto [named, update] = message->params.pick("sessionId", "update");
    if (!named.equals(session) || !update["sessionUpdate"].string().starts_with("agent_")) continue;
    said.text += update["content"]["text"].string();
    if (!said.first) said.first = message;
  }
  return said;
}

// Returns the turn's text. Text in the idle session is the turn's only if it is the same, or the turn has no other,
// since an agent may greet a session, or be late with the end of an earlier turn.
std::string turn_beside(Probe& plugin, const std::string& active, const std::string& idle, bool idle_may_be_late) {
  AcpConversation& agent = open(plugin);
  agent.updates.clear();
  run_turn(plugin, active);
  listen_a_moment(plugin);
  const AgentText own = agent_text_in(agent, active);
  const AgentText stray = agent_text_in(agent, idle);
  if (stray.text.empty()) return own.text;
  if (own.text.empty() && !idle_may_be_late)
    throw Interrupted{fail("a turn's text went to another session, and none to its own", stray.evidence(),
                           {signs::kTextInOtherSession})};
  if (!own.text.empty() && stray.text.find(own.text) != std::string::npos)
    throw Interrupted{
        fail("a turn's text also went to another session", stray.evidence(), {signs::kTextInBothSessions})};
  return own.text;
}

Verdict keeps_updates_apart(Probe& plugin) {
  AcpConversation& agent = open(plugin);
  const auto [one, other] = two_sessions(plugin);
  const std::string one_alone = turn_beside(plugin, one, other, /*idle_may_be_late=*/false);
  const std::string other_alone = turn_beside(plugin, other, one, /*idle_may_be_late=*/one_alone.empty());
  if (one_alone.empty() || other_alone.empty()) return gap("the agent's turns have no text to follow");

  // An agent that keeps one current session sends the rest of the first turn to the session of the second.
  agent.updates.clear();
  const std::string first = prompt(plugin, one, kShortPrompt);
  const std::string second = prompt(plugin, other, kShortPrompt);
  require_pass(accepts(plugin, second, "a prompt beside another"));
  require_pass(accepts(plugin, first, "a prompt beside another"));
  listen_a_moment(plugin);
  const AgentText of_first = agent_text_in(agent, one);
  const AgentText of_second = agent_text_in(agent, other);
  // A model's answers vary, so the loss must be whole, or equal to the gain.
  const bool has_moved =
      of_first.text.empty() || of_first.text.size() + of_second.text.size() == one_alone.size() + other_alone.size();
  if (has_moved && one_alone.starts_with(of_first.text) && of_first.text != one_alone &&
      of_second.text.size() > other_alone.size())
    return fail("when two turns overlapped, text of the first went to another session, that of the second",
                of_second.evidence(), {signs::kTextMovedOnOverlap});
  return pass();
}

// The older turn is cancelled, since an agent that keeps one current turn has the newer one there.
Verdict keeps_cancels_apart(Probe& plugin) {
  const auto [one, other] = two_sessions(plugin);
  const std::size_t earlier = open(plugin).updates.size();
  const std::string cancelled = prompt(plugin, one, kLongPrompt);
  const std::string spared = prompt(plugin, other, kLongPrompt);
  await_first_words(plugin, other, spared, earlier);
  if (const Message* const early = plugin.reply_so_far(cancelled); early && is_cancelled(*early))
    return fail("a prompt in one session cancelled the turn of another", early->evidence());
  const auto spared_has_ended = [&] { return plugin.reply_so_far(spared) != nullptr; };
  if (spared_has_ended()) return gap("the agent's second turn is over before the first can be cancelled");
  plugin.notify("session/cancel", only_session(one));
  plugin.wait_until([&] { return plugin.reply_so_far(cancelled) || spared_has_ended(); }, "ending a cancelled turn",
                    kTurnPatience);
  // These find their own session idle.
  plugin.notify("session/cancel", only_session(one));
  close_session(plugin, one);
  plugin.catch_up();
  if (!plugin.happens_within(spared_has_ended, kCancelReach)) {
    plugin.check_unbroken();
    plugin.notify("session/cancel", only_session(other));
    plugin.answers_within(spared, plugin.exit_patience());
    return pass();
  }
  const Message& reply = plugin.reply_to(spared);
  const bool was_hit = is_cancelled(reply) || reply.is_error(wire::error_codes::kCancelled);
  if (!was_hit && reply.error.present()) return gap("a prompt beside another ends with " + reply.describe_answer());
  return expect_answer(!was_hit, "a prompt, when only another session had been cancelled or closed,", reply);
}

// The answer to a turn during which a session was opened, if it came unasked. Otherwise the turn is cancelled.
const Message* answer_after_new_session(Probe& plugin) {
  const std::string session = new_session(plugin);
  const std::size_t earlier = open(plugin).updates.size();
  const std::string turn = prompt(plugin, session, kLongPrompt);
  await_first_words(plugin, session, turn, earlier);
  if (plugin.reply_so_far(turn)) throw Interrupted{gap("the agent's turn is over before a session can be opened")};
  // An agent may put this off until the turn is over.
  const std::string opening = plugin.request("session/new", session_params(plugin));
  plugin.answers_within(opening, plugin.options().timeout);
  if (plugin.answers_within(turn, kAfterwards)) return plugin.reply_so_far(turn);
  plugin.notify("session/cancel", only_session(session));
  plugin.wait_until([&] { return plugin.reply_so_far(turn) != nullptr; },
                    "ending a turn during which another session was opened, even after session/cancel", kTurnPatience);
  plugin.reply_to(opening, kAgentPatience);
  return nullptr;
}

Verdict new_session_spares_turn(Probe& plugin) {
  const Message* reply = answer_after_new_session(plugin);
  // One error may be the model's.
  if (reply && reply->error.present()) reply = answer_after_new_session(plugin);
  if (!reply) return pass();
  return expect_answer(reply->result.present() && !is_cancelled(*reply), "a prompt, when another session was opened,",
                       *reply);
}

}  // namespace

common::Rules isolation_rules() {
  return {
      {.id = "update/own-session",
       .level = Level::must,
       .clause = "Isolation",
       .requirement = "a turn's updates go only to its own session",
       .usual_cause = "every session listens to one stream of events, or one variable holds the current session",
       .fix = "give each update the sessionId of the prompt that it answers",
       .broken_by = "broadcasts",
       .after = kTurnEnds,
       .check = keeps_updates_apart,
       .follows_from = {"prompt/concurrent-sessions"},
       .causes = {{.sign = signs::kTextInBothSessions,
                   .text = "updates are sent to every session, not to that of their turn",
                   .broken_by = "broadcasts"},
                  {.sign = signs::kTextInOtherSession,
                   .text = "the id is that of another session, such as the latest, and not the prompt's",
                   .broken_by = "talks-to-latest-session"},
                  {.sign = signs::kTextMovedOnOverlap,
                   .text = "the session is kept in one place for all turns, and a second prompt overwrites it",
                   .broken_by = "one-current-session"}}},
      {.id = "session/new/spares-turns",
       .level = Level::must,
       .clause = "Isolation",
       .requirement = "opening a session does not end the turn of another",
       .usual_cause = "the agent keeps one back end, which session/new replaces",
       .fix = "keep each session's work going until that session is cancelled or closed",
       .broken_by = "new-session-ends-turns",
       .after = kCancels,
       .check = new_session_spares_turn},
      {.id = "cancel/own-session",
       .level = Level::must,
       .clause = "Isolation",
       .requirement = "a cancel ends only the turn of its own session",
       .usual_cause = "all sessions share one flag, or one abort controller",
       .fix = "keep the means to cancel with each session, and pick it by the cancel's sessionId",
       .broken_by = "cancels-every-session",
       .after = kCancels,
       .check = keeps_cancels_apart,
       .follows_from = {"prompt/concurrent-sessions", "session/new/spares-turns"}},
  };
}

}  // namespace plugboard::conformance::acp
