#include "plugboard/conformance/rules/acp/session_audit.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/findings.hpp"
#include "plugboard/conformance/rules/acp/reading.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

bool asks_for_new_session(const Message& request) {
  return request.method.equals("session/new") || request.method.equals("session/fork");
}

void observe_unknown_session(Subject& agent, const Message& message) {
  const JsonView session = message.params["sessionId"];
  agent.observe({findings::kUnknownSession, fmt::format("its {} is for the session {}, which was never opened",
                                                        message.method.string(), describe(session))},
                message, session);
}

}  // namespace

void SessionAudit::on_said(const Message& message) {
  if (!message.method.present()) return on_permission_answered(message);
  const std::string session = message.params["sessionId"].string();
  if (asks_for_new_session(message)) ++open_creations_;
  if (message.method.equals("session/prompt")) {
    sessions_[session].turn = Session::Turn::open;
    ++open_prompts_;
  }
  // A load repeats what was said before.
  if (message.method.equals("session/load")) {
    sessions_[session] = {};
    subagents_.forget_children_of(session);
    ++open_loads_;
  }
  if (message.method.equals("session/resume")) sessions_[session].turn = Session::Turn::none;
}

void SessionAudit::on_permission_answered(const Message& answer) {
  const auto open = open_permissions_.extract(std::string(answer.id.raw()));
  if (!open) return;
  const Message* const request = open.mapped();
  const auto is_granted = [&](JsonView option) {
    return same_value(option["optionId"], answer.result["outcome"]["optionId"]) &&
           option["kind"].string().starts_with("allow_");
  };
  if (std::ranges::any_of(request->params["options"].elements(), is_granted)) return;
  ToolCalls& calls = sessions_[request->params["sessionId"].string()].calls;
  const auto call = calls.find(request->params["toolCall"]["toolCallId"].string());
  if (call != calls.end()) call->second.refused_request = request;
}

void SessionAudit::on_answer(Subject& agent, const Message& request, const Message& response) {
  if (asks_for_new_session(request)) on_created(agent, response);
  if (request.method.equals("session/prompt")) on_turn_ended(agent, request, response);
  if (request.method.equals("session/load")) --open_loads_;
}

void SessionAudit::on_created(Subject& agent, const Message& response) {
  --open_creations_;
  const JsonView id = response.result["sessionId"];
  if (!id.is_string()) {
    // What came ahead may be of the session that failed to open.
    ahead_of_answer_.clear();
    return;
  }
  sessions_.try_emplace(id.string());
  if (const auto early = ahead_of_answer_.extract(id.string())) {
    const Message& message = *early.mapped();
    const JsonView kind = message.params["update"]["sessionUpdate"];
    agent.observe({findings::kEarlyUpdate,
                   fmt::format("it sent {} for a session before the answer to session/new, which gives the id",
                               kind.present() ? "the update " + describe(kind) : message.method.string())},
                  message, message.params["sessionId"]);
  }
  if (open_creations_ > 0) return;
  for (const auto& [session, message] : std::exchange(ahead_of_answer_, {})) observe_unknown_session(agent, *message);
}

void SessionAudit::on_turn_ended(Subject& agent, const Message& request, const Message& response) {
  --open_prompts_;
  Session& session = sessions_[request.params["sessionId"].string()];
  const JsonView reason = response.result["stopReason"];
  session.turn = reason.equals("cancelled") ? Session::Turn::cancelled : Session::Turn::ended;
  // A client itself ends the calls that it has refused, and those of a turn that is cancelled or fails.
  if (!reason.equals("end_turn")) return;
  for (const auto& [id, call] : session.calls) {
    if (!call.last_status || call.last_status->number < request.number || call.refused_request) continue;
    agent.saw(occasions::kToolCallRun);
    if (call.status != "pending" && call.status != "in_progress") continue;
    agent.observe({findings::kToolCallOpen,
                   fmt::format("a turn ended while the tool call {} was still {}", wire::quote(id, 80), call.status)},
                  *call.last_status, call.last_status->params["update"]);
  }
}

void SessionAudit::on_request_or_notification(Subject& agent, const Message& message) {
  const JsonView named = message.params["sessionId"];
  if (!named.is_string()) return;
  const std::string id = named.string();
  const auto is_opened_by_client = [this](const std::string& each) {
    return sessions_.contains(each) && !subagents_.has_ever_had(each);
  };
  if (!is_opened_by_client(id) && !subagents_.children().contains(id)) {
    if (open_creations_ == 0) return observe_unknown_session(agent, message);
    ahead_of_answer_.emplace(id, &message);
  }
  Session& session = sessions_[id];
  subagents_.on_request_or_notification(agent, message,
                                        {.is_opened_by_client = is_opened_by_client, .is_replay = open_loads_ > 0});
  if (message.method.equals("session/update")) return on_update(agent, message, session);
  if (!message.method.equals("session/request_permission")) return;
  session.calls.try_emplace(message.params["toolCall"]["toolCallId"].string(), ToolCall{&message});
  open_permissions_[std::string(message.id.raw())] = &message;
}

void SessionAudit::on_update(Subject& agent, const Message& message, Session& session) const {
  const JsonView update = message.params["update"];
  const JsonView kind = update["sessionUpdate"];
  const bool is_over = session.turn == Session::Turn::ended || session.turn == Session::Turn::cancelled;
  // During a turn of another session it may be that one's, which a rule of its own finds out.
  if (is_turn_content(update) && is_over && open_prompts_ == 0) {
    agent.observe({session.turn == Session::Turn::cancelled ? findings::kAfterCancel : findings::kAfterTurn,
                   fmt::format("the update {} came after the answer to its prompt", describe(kind))},
                  message, update);
  }
  if (kind.equals("tool_call") || kind.equals("tool_call_update")) on_tool_update(agent, message, session);
}

void SessionAudit::on_tool_update(Subject& agent, const Message& message, Session& session) {
  agent.saw(occasions::kToolCall);
  const auto [update, id, kind, status] =
      message.params["update"].pick("sessionUpdate", "toolCallId", "kind", "status");
  const auto [entry, is_new] = session.calls.try_emplace(id.string(), ToolCall{&message});
  ToolCall& call = entry->second;
  const bool announces = update.equals("tool_call");
  if (announces && call.is_announced) {
    agent.observe({findings::kToolCallTwice, fmt::format("two tool_call updates have the id {}", describe(id))},
                  message, id);
  }
  if (!announces && is_new) {
    agent.observe({findings::kToolCallUnknown,
                   fmt::format("it updates the tool call {}, which it never announced", describe(id))},
                  message, id);
  }
  if (announces) call.is_announced = true;
  if (kind.is_string()) call.kind = kind.string();
  if (status.is_string()) call.status = status.string();
  if (status.is_string() || announces) call.last_status = &message;
}

}  // namespace plugboard::conformance::acp
