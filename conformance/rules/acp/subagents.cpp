#include <algorithm>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

std::string session_with_subagents(Probe& plugin) {
  plugin.conversation<AcpConversation>().client_capabilities =
      R"({"subagents":{},"plan":{},"session":{"notices":{},"compaction":{}}})";
  return new_session(plugin);
}

Verdict delegates(Probe& plugin) {
  const std::string session = session_with_subagents(plugin);
  const AcpConversation& agent = open(plugin);
  const auto& children = agent.sessions().subagents().children();
  run_turn(plugin, session, "Plan one step, and have a subagent do it: reply with one word. Use no other tools.");
  listen_a_moment(plugin);
  if (children.empty()) return skip("the agent announced no subagent");
  // A child that still talks could not be told from its replay.
  if (agent.agent_has("loadSession") &&
      std::ranges::none_of(children, [](const auto& child) { return child.second.is_running(); })) {
    close_session(plugin, session);
    plugin.call("session/load", session_params(plugin, session), kAgentPatience);
  }
  return pass();
}

Verdict cancels_child(Probe& plugin) {
  const std::string session = session_with_subagents(plugin);
  const auto& children = open(plugin).sessions().subagents().children();
  const std::string turn = prompt(plugin, session, "Have a subagent count to 200 in words. Use no other tools.");
  const auto find_target = [&] {
    return std::ranges::find_if(
        children, [](const auto& child) { return child.second.can_be_cancelled && child.second.is_running(); });
  };
  plugin.happens_within([&] { return plugin.reply_so_far(turn) || find_target() != children.end(); },
                        plugin.options().timeout * kAgentPatience);
  const auto target = find_target();
  if (target == children.end()) return skip("the agent had no running subagent that can be cancelled");
  const SubagentAudit::Child& child = target->second;
  plugin.notify("session/cancel", only_session(target->first));
  const auto is_idle = [&] { return child.state["state"].equals("idle"); };
  const bool may_have_crossed = plugin.happens_within(is_idle, kAfterwards);
  plugin.wait_until(is_idle, "reporting a cancelled subagent as idle");
  const JsonView reason = child.state["stopReason"];
  if (!reason.equals("cancelled")) {
    return may_have_crossed ? gap("the subagent's work is over before it can be cancelled")
                            : fail("a cancelled subagent ended with the stop reason " + describe(reason));
  }
  listen_a_moment(plugin);
  const Message* const reply = plugin.reply_so_far(turn);
  return expect(!reply || !is_cancelled(*reply), "cancelling a subagent cancelled its parent's turn");
}

}  // namespace

common::Rules subagent_rules() {
  return {
      {.id = kDelegates,
       .level = Level::should,
       .clause = "Subagents",
       .requirement = "a turn ends for a client that takes subagents, named plans, notices and compaction",
       .usual_cause = "the code for those updates fails, as few clients reach it",
       .fix = "answer the prompt when the turn is over",
       .broken_by = "subagent-never-ends",
       .after = kTurnEnds,
       .check = delegates},
      {.id = findings::kChildUnannounced,
       .level = Level::must,
       .clause = "Subagents",
       .requirement = "a subagent is announced before a message or a tool call names it",
       .usual_cause = "the announcement waits for the child's first event",
       .fix = "send subagent_update on the parent first",
       .broken_by = "names-subagent-early",
       .after = kDelegates},
      {.id = findings::kChildParent,
       .level = Level::must,
       .clause = "Subagents",
       .requirement = "a subagent is a new session, and has one parent for good",
       .usual_cause = "the update is sent under the child's own id, or under that of the current session",
       .fix = "send each subagent_update on the session that started the child",
       .broken_by = "subagent-is-own-parent",
       .after = kDelegates},
      {.id = findings::kMessageEnds,
       .level = Level::should,
       .clause = "Subagents",
       .requirement = "a session_message is between its own session and another, and its two views name each other",
       .usual_cause = "sender and recipient are filled from one variable",
       .fix = "name the sender and the recipient, and send each its own view",
       .broken_by = "message-to-self",
       .after = kDelegates,
       .occasion = occasions::kSessionMessage},
      {.id = findings::kMessageEndsLate,
       .level = Level::info,
       .clause = "Subagents",
       .requirement = "a message's participants come before its first chunk",
       .usual_cause = "they are added when the message is complete",
       .fix = "send session_message with them first",
       .broken_by = "participants-come-late",
       .after = kDelegates,
       .occasion = occasions::kSessionMessage},
      {.id = findings::kChildTask,
       .level = Level::should,
       .clause = "Subagents",
       .requirement = "a subagent's task is shown first, as a session_message from its parent",
       .usual_cause = "the child's prompt is passed on like a user's",
       .fix = "send session_message in the child's session, with the parent as senderSessionId",
       .broken_by = "task-as-user-message",
       .after = kDelegates,
       .occasion = occasions::kChildSpoke},
      {.id = findings::kChildOptions,
       .level = Level::info,
       .clause = "Subagents",
       .requirement = "a subagent's select option lists only its current value",
       .usual_cause = "the parent's options are copied",
       .fix = "list only that value, since no client can set another",
       .broken_by = "subagent-offers-choices",
       .after = kDelegates,
       .occasion = occasions::kChildOption},
      {.id = "subagent/cancel",
       .level = Level::should,
       .clause = "Subagents",
       .requirement = "cancelling a subagent leaves it idle with the stop reason cancelled, and its parent running",
       .usual_cause = "the child shares its parent's abort controller, or its id is not looked up",
       .fix = "end only the child's work, and report that with subagent_update",
       .broken_by = "subagent-cancel-hits-parent",
       .after = kDelegates,
       .check = cancels_child,
       .follows_from = {kCancels, "cancel/own-session"}},
  };
}

}  // namespace plugboard::conformance::acp
