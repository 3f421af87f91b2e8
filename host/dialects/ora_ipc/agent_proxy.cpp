#include "plugboard/dialects/ora_ipc/agent_proxy.hpp"

#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"

namespace plugboard::dialects::ora_ipc {

AgentProxy::AgentProxy(std::shared_ptr<rpc::Connection> connection, rpc::Deadline call_deadline)
    : connection_(std::move(connection)), call_deadline_(call_deadline) {}

std::optional<rpc::Connection::CallId> AgentProxy::call(std::string_view method, std::string_view params,
                                                        std::optional<rpc::Deadline> deadline, ReplyHandler on_reply) {
  return connection_->call(method, params, deadline, [on_reply = std::move(on_reply)](Result<Reply> reply) {
    if (reply) return on_reply(std::move(reply));
    on_reply(from_tunnel_error(reply.failure()));
  });
}

void AgentProxy::connect(ReplyHandler on_reply) { call(kConnect, "{}", call_deadline_, std::move(on_reply)); }

void AgentProxy::forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) {
  if (!request.opens_turn()) {
    call(kForward, request.to_json(), call_deadline_, std::move(on_reply));
    return;
  }
  const auto turn = std::make_shared<Turn>(Turn{request.target_session(), std::move(on_event)});
  const auto id = call(kForward, request.to_json(), forward_deadline(request, call_deadline_),
                       [self = shared_from_this(), turn, on_reply = std::move(on_reply)](Result<Reply> reply) {
                         // A plugin that fails, or that answers without a last event, still ends its turn.
                         if (turn->on_event) self->end_turn(*turn, last_event(reply));
                         on_reply(std::move(reply));
                       });
  if (id) turns_.emplace(turn->call = *id, turn);
}

void AgentProxy::cancel(const std::string& session_id, ReplyHandler on_reply) {
  for (const auto& [id, turn] : turns_) {
    if (turn->session_id == session_id) connection_->limit(id, cancel_deadline(call_deadline_));
  }
  call(kCancel, session_params(session_id), call_deadline_, std::move(on_reply));
}

void AgentProxy::answer_permission(const std::string& session_id, const std::string& permission_id,
                                   std::string_view outcome, ReplyHandler on_reply) {
  call(kPermission, permission_params(session_id, permission_id, outcome), call_deadline_, std::move(on_reply));
}

bool AgentProxy::deliver_event(wire::JsonView params) {
  const auto [request_id, json] = params.pick("requestId", "event");
  const auto found = turns_.find(host_protocol().id_number(request_id).value_or(0));
  if (found == turns_.end()) return false;
  const std::shared_ptr<Turn> turn = found->second;

  auto event = read_event(json, connection_->peer());
  if (const auto* finding = std::get_if<wire::Finding>(&event)) {
    cancel(turn->session_id, ignore_reply);
    connection_->abandon(turn->call, rpc::protocol_failure(connection_->peer(), *finding));
  } else if (ends_turn(std::get<TurnEvent>(event))) {
    connection_->limit(turn->call, call_deadline_);
    end_turn(*turn, std::get<TurnEvent>(std::move(event)));
  } else {
    turn->on_event(std::get<TurnEvent>(std::move(event)));
  }
  return true;
}

void AgentProxy::end_turn(Turn& turn, TurnEvent last) {
  turns_.erase(turn.call);
  std::exchange(turn.on_event, nullptr)(std::move(last));
}

}  // namespace plugboard::dialects::ora_ipc
