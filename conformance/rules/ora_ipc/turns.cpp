#include "plugboard/conformance/rules/acp/edit_turn.hpp"
#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"
#include "plugboard/conformance/rules/ora_ipc/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::ora_ipc {
namespace {

constexpr std::string_view kAskingTurnEnds = "agent/turn/ends-after-permission";
constexpr std::string_view kTurnEnds = "agent/turn/ends";

std::string prompt(Probe& plugin, const std::string& session, std::string_view text = kShortPrompt) {
  return forward(plugin, dialects::AgentRequest::prompt(session, dialects::acp::text_content(wire::json_string(text))));
}

// Whether the agent succeeds is not the tunnel's doing, so any answer will do. What follows it is read too.
Verdict await_turns(Probe& plugin, const std::vector<std::string>& ids) {
  for (const std::string& id : ids) plugin.reply_to(id, kTurnPatience);
  plugin.round_trip();
  return pass();
}

Verdict turn_ends(Probe& plugin) {
  open_agent(plugin);
  return await_turns(plugin, {prompt(plugin, new_session(plugin))});
}

// The checker rejects the request, so nothing is written.
Verdict asking_turn_ends(Probe& plugin) {
  open_agent(plugin);
  await_turns(plugin, {prompt(plugin, new_session(plugin), acp::edit_prompt(plugin))});
  return plugin.ledger().has(kPermissionRequest) ? pass() : gap("the agent asked for no permission");
}

// The cancel may cross the turn's own end, so the stop reason is not judged.
Verdict cancelled_turn_ends(Probe& plugin) {
  open_agent(plugin);
  const std::string session = new_session(plugin);
  const std::string turn = prompt(plugin, session);
  plugin.call(spec::kCancel, spec::session_params(session), kAgentPatience);
  return await_turns(plugin, {turn});
}

Verdict failed_turn_ends(Probe& plugin) {
  open_agent(plugin);
  return await_turns(plugin, {prompt(plugin, "plugboard-no-such-session")});
}

Verdict sessions_overlap(Probe& plugin) {
  open_agent(plugin);
  const std::string first = new_session(plugin);
  const std::string second = new_session(plugin);
  if (first == second) return skip("the agent gives every session the same id");
  return await_turns(plugin, {prompt(plugin, first), prompt(plugin, second)});
}

}  // namespace

common::Rules turn_rules() {
  return {
      {.id = kTurnEnds,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a forwarded session/prompt is answered when its turn is over",
       .usual_cause = "a request from the agent, such as one for permission, is dropped, so the agent waits for ever",
       .fix = "answer every request of the agent, if only with -32601, and answer acp/forward when the prompt returns",
       .broken_by = "endless-turn",
       .after = kSessionCreated,
       .check = turn_ends,
       .needs = Needs::exercise},
      {.id = kAskingTurnEnds,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a turn in which the agent asks for permission comes to an end",
       .usual_cause = "the agent's request is dropped, so the agent waits for ever",
       .fix = "pass the request on as a permission_request event, or answer it yourself",
       .broken_by = "drops-agent-requests",
       .after = kTurnEnds,
       .check = asking_turn_ends},
      {.id = spec::findings::kEventShape,
       .level = Level::must,
       .clause = "Turns",
       .requirement =
           "each event is a session_update, permission_request, completed or error, with that type's members",
       .usual_cause = "the agent's notification is passed on as it is, or a member has another name",
       .fix = R"(wrap an update as {"type": "session_update", "update": <params.update>})",
       .broken_by = "bad-event-type",
       .after = kTurnEnds},
      {.id = findings::kEventRequest,
       .level = Level::must,
       .clause = "Turns",
       .requirement = R"(each event's "requestId" is the id of the acp/forward that opened its turn)",
       .usual_cause = "it holds the id of the request to the agent, so the host cannot route the event",
       .fix = "remember the host's request id for each session, and put that in its events",
       .broken_by = "event-wrong-request",
       .after = kTurnEnds},
      {.id = findings::kEventSession,
       .level = Level::must,
       .clause = "Turns",
       .requirement = R"(each event's "agentSessionId" is that of its turn)",
       .usual_cause = "one variable holds the current session or request, and a second turn overwrites it",
       .fix = "keep the open turns in a map by session id",
       .broken_by = "event-wrong-session",
       .after = kTurnEnds},
      {.id = findings::kPermissionId,
       .level = Level::should,
       .clause = "Turns",
       .requirement = R"(each permission_request has a "permissionId", without which it cannot be answered)",
       .usual_cause = "the plugin follows Ora's design, which has no way to answer",
       .fix = "make up an id for each request, and take the answer in acp/permission",
       .broken_by = "permission-without-id",
       .after = kAskingTurnEnds,
       .occasion = kPermissionRequest},
      {.id = findings::kNoLastEvent,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a completed or error event comes before the answer to a turn's acp/forward",
       .usual_cause = "the event is never sent, or is sent after the answer; Ora's host then never ends the stream",
       .fix = "when the prompt returns or fails, send the event first and the answer second",
       .broken_by = "no-last-event",
       .after = kTurnEnds},
      {.id = findings::kEventAfterEnd,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "no event follows a turn's completed or error event",
       .usual_cause = "the turn stays registered after its end, or both a cancel and the prompt's return end it",
       .fix = "forget the turn when you send its last event, and send that only when the prompt returns",
       .broken_by = "completes-twice",
       .after = kTurnEnds},
      {.id = findings::kEndingsDiffer,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a turn's last event says the same as the answer to its acp/forward",
       .usual_cause = "the stop reason is a constant, or a failed prompt is reported as completed",
       .fix = "copy stopReason from the agent's result, and send an error event when the agent gives an error",
       .broken_by = "invents-stop-reason",
       .after = kTurnEnds},
      {.id = "agent/turn/ends-after-cancel",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a turn that is cancelled still ends, with its last event and its answer",
       .usual_cause = "acp/cancel forgets the turn, so the agent's answer to the prompt is dropped",
       .fix = "only pass the cancel on, and end the turn as usual when the prompt returns",
       .broken_by = "ignores-cancel",
       .after = kTurnEnds,
       .check = cancelled_turn_ends},
      {.id = "agent/turn/ends-after-error",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a turn that the agent refuses still ends",
       .usual_cause = "only the success path ends a turn",
       .fix = "send an error event with the agent's code and message, then answer acp/forward with that error",
       .broken_by = "drops-failed-turns",
       .after = kTurnEnds,
       .check = failed_turn_ends},
      {.id = "agent/turn/concurrent-sessions",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "turns of two sessions that overlap both end",
       .usual_cause = "one variable holds the current turn, and the second overwrites it",
       .fix = "keep the open turns in a map by session id",
       .broken_by = "one-turn-at-a-time",
       .after = kTurnEnds,
       .check = sessions_overlap},
  };
}

}  // namespace plugboard::conformance::ora_ipc
