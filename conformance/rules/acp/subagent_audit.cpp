#include "plugboard/conformance/rules/acp/subagent_audit.hpp"

#include <vector>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/findings.hpp"
#include "plugboard/conformance/rules/acp/reading.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

// An absent member keeps its value, and null clears it.
void patch(std::string& stored, JsonView member) {
  if (member.present()) stored = member.string();
}

}  // namespace

void SubagentAudit::forget_children_of(const std::string& session) {
  std::vector<std::string> parents{session};
  while (!parents.empty()) {
    const std::string parent = std::move(parents.back());
    parents.pop_back();
    std::erase_if(views_, [&](const auto& view) { return view.first.first == parent; });
    for (const auto& [id, child] : children_) {
      if (child.parent == parent) parents.push_back(id);
    }
    std::erase_if(children_, [&](const auto& child) { return child.second.parent == parent; });
  }
}

void SubagentAudit::on_request_or_notification(Subject& agent, const Message& message, const Context& context) {
  for (const JsonView named : sessions_in_tool_call(message.params)) check_known(agent, message, named, context);
  const auto [session, update] = message.params.pick("sessionId", "update");
  const JsonView kind = update["sessionUpdate"];
  if (kind.equals("subagent_update")) on_announcement(agent, message, context);
  if (kind.equals("session_message")) {
    for (const JsonView named : update.pick("senderSessionId", "recipientSessionId"))
      check_known(agent, message, named, context);
    agent.saw(occasions::kSessionMessage);
    on_message(agent, message);
  }
  if (kind.equals("session_message_chunk")) {
    View& view = views_[{session.string(), update["messageId"].string()}];
    view.began_unaddressed |= view.sender.empty() && view.recipient.empty();
  }
  if (const auto child = children_.find(session.string()); child != children_.end())
    on_childs_update(agent, message, child->second);
}

void SubagentAudit::check_known(Subject& agent, const Message& message, JsonView session,
                                const Context& context) const {
  if (!session.is_string() || context.is_replay) return;
  if (context.is_opened_by_client(session.string()) || children_.contains(session.string())) return;
  agent.observe({findings::kChildUnannounced,
                 fmt::format("it names the session {}, which no subagent_update has announced", describe(session))},
                message, session);
}

void SubagentAudit::on_announcement(Subject& agent, const Message& message, const Context& context) {
  const std::string parent = message.params["sessionId"].string();
  const auto [id, state, capabilities] = message.params["update"].pick("sessionId", "state", "capabilities");
  if (!id.is_string()) return;
  const auto observe_wrong_child = [&, named = id](std::string_view problem) {
    agent.observe({findings::kChildParent, fmt::format("it makes the session {} {}", describe(named), problem)},
                  message, named);
  };
  if (id.equals(parent)) return observe_wrong_child("its own child");
  if (context.is_opened_by_client(id.string())) return observe_wrong_child("a child, though the client opened it");
  Child& child = children_.try_emplace(id.string(), Child{parent}).first->second;
  ever_announced_.insert(id.string());
  if (child.parent != parent) return observe_wrong_child("the child of a second parent");
  if (state.present()) child.state = state;
  if (capabilities.present()) child.can_be_cancelled = has_capability(capabilities, "cancel");
}

void SubagentAudit::on_message(Subject& agent, const Message& message) {
  const std::string session = message.params["sessionId"].string();
  const JsonView update = message.params["update"];
  View& view = views_[{session, update["messageId"].string()}];
  patch(view.sender, update["senderSessionId"]);
  patch(view.recipient, update["recipientSessionId"]);
  patch(view.sender_message_id, update["senderMessageId"]);
  patch(view.recipient_message_id, update["recipientMessageId"]);
  if (view.began_unaddressed && !(view.sender.empty() && view.recipient.empty())) {
    agent.observe({findings::kMessageEndsLate, "a message's participants came only after its first chunk"}, message,
                  update);
  }
  if (const auto child = children_.find(session); child != children_.end())
    child->second.has_task |= view.sender == child->second.parent;
  if (!view.sender.empty() && view.sender == view.recipient)
    return agent.observe({findings::kMessageEnds, "a message goes from a session to itself"}, message, update);
  if (!view.sender.empty() && !view.recipient.empty() && session != view.sender && session != view.recipient) {
    return agent.observe({findings::kMessageEnds, "a message is shown in a session that neither sent nor got it"},
                         message, update);
  }
  check_other_view(agent, message, view);
}

void SubagentAudit::check_other_view(Subject& agent, const Message& message, const View& view) const {
  const JsonView own_id = message.params["update"]["messageId"];
  const bool is_outgoing = !view.recipient_message_id.empty() && !message.params["sessionId"].equals(view.recipient);
  const auto other = views_.find(is_outgoing ? std::pair(view.recipient, view.recipient_message_id)
                                             : std::pair(view.sender, view.sender_message_id));
  if (other == views_.end() || &other->second == &view) return;
  const std::string& named_back = is_outgoing ? other->second.sender_message_id : other->second.recipient_message_id;
  if (named_back.empty() || own_id.equals(named_back)) return;
  agent.observe({findings::kMessageEnds, fmt::format("the other view of the message {} points back to {}",
                                                     describe(own_id), wire::quote(named_back, 80))},
                message, own_id);
}

void SubagentAudit::on_childs_update(Subject& agent, const Message& message, Child& child) {
  const JsonView update = message.params["update"];
  const JsonView kind = update["sessionUpdate"];
  if (kind.equals("user_message_chunk") && !child.has_spoken)
    agent.observe({findings::kChildTask, "a subagent's task is shown as the words of the user"}, message, kind);
  if (kind.equals("agent_message_chunk") || kind.equals("agent_thought_chunk")) {
    if (!child.has_spoken && !child.has_task)
      agent.observe({findings::kChildTask, "a subagent speaks before any message from its parent"}, message, kind);
    child.has_spoken = true;
    agent.saw(occasions::kChildSpoke);
  }
  for (const JsonView option : update["configOptions"].elements()) {
    agent.saw(occasions::kChildOption);
    if (values_of(option).size() < 2) continue;
    agent.observe({findings::kChildOptions,
                   fmt::format("a subagent's option {} offers values that no client can set", describe(option["id"]))},
                  message, option);
  }
}

}  // namespace plugboard::conformance::acp
