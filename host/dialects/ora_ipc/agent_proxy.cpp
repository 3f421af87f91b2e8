#include "plugboard/dialects/ora_ipc/agent_proxy.hpp"

#include "plugboard/dialects/acp/login.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/dialects/turn.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::ora_ipc {
namespace {

std::string initialize_result_from(wire::JsonView connected) {
  wire::ObjectWriter result;
  result.integer("protocolVersion", acp::kProtocolVersion);
  for (const std::string_view key : {"agentInfo", "agentCapabilities", "authMethods"}) {
    if (connected[key].has_value()) result.json(key, connected[key].raw());
  }
  return result.finish();
}

}  // namespace

AgentProxy::AgentProxy(std::shared_ptr<rpc::Connection> connection, rpc::Deadline call_deadline)
    : TurnOwner(connection->loop(), call_deadline) {
  connection_ = std::move(connection);
}

std::optional<rpc::Connection::CallId> AgentProxy::call(const rpc::CallOptions& options, std::string_view method,
                                                        std::string_view params, ReplyHandler on_reply) {
  if (agent_failure_) {
    reply_later(std::move(on_reply), agent_failure_->with(Outcome::not_started));
    return std::nullopt;
  }
  return connection_->call_with(options, method, params,
                                [self = shared_from_this(), on_reply = std::move(on_reply)](Result<Reply> reply) {
                                  if (reply) return on_reply(std::move(reply));
                                  on_reply(self->read_error(reply.failure()));
                                });
}

void AgentProxy::control(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  call({.deadline = call_deadline_, .is_control = true}, method, params, std::move(on_reply));
}

Failure AgentProxy::read_error(Failure failure) {
  failure = is_own_tunnel_ ? from_tunnel_error(std::move(failure)) : from_foreign_error(std::move(failure));
  last_error_code_ = failure.code;
  return failure;
}

bool AgentProxy::wants_login(const Failure& failure) const {
  if (failure.code != failure_codes::kRpcError) return false;
  return is_own_tunnel_ ? acp::asks_for_login(wire::JsonView(failure.rpc))
                        : acp::speaks_of_login(wire::JsonView(failure.rpc));
}

void AgentProxy::explain_login(Result<Reply> reply, ReplyHandler on_reply) {
  const bool needs_login = !reply && wants_login(reply.failure());
  if (needs_login && connected_) return on_reply(acp::as_login_failure(reply.failure(), wire::JsonView(*connected_)));
  if (!needs_login && held_for_connect_.empty()) return on_reply(std::move(reply));
  held_for_connect_.emplace_back(std::move(reply), std::move(on_reply));
  if (held_for_connect_.size() > 1) return;
  control(kConnect, "{}", [self = shared_from_this()](const Result<Reply>& connected) {
    self->connected_ = connected ? connected->result : "{}";
    for (auto& held : std::exchange(self->held_for_connect_, {}))
      process::call_guarded(self->loop_, [&] { self->explain_login(std::move(held.first), std::move(held.second)); });
    if (!connected) self->connected_.reset();
  });
}

void AgentProxy::connect(ReplyHandler on_reply) { call({call_deadline_}, kConnect, "{}", std::move(on_reply)); }

std::optional<rpc::Connection::CallId> AgentProxy::send_request(const AgentRequest& request,
                                                                const rpc::CallOptions& options,
                                                                ReplyHandler on_reply) {
  if (request.method != acp::kInitialize || is_own_tunnel_) {
    return call(options, kForward, request.to_json(),
                [self = shared_from_this(), on_reply = std::move(on_reply)](Result<Reply> reply) {
                  self->explain_login(std::move(reply), on_reply);
                });
  }
  // A stranger's tunnel would initialise its agent again.
  return call(options, kConnect, "{}",
              [session_id = request.session_id, on_reply = std::move(on_reply)](Result<Reply> reply) {
                if (reply) reply->result = initialize_result_from(wire::JsonView(reply->result));
                on_reply(as_forwarded(session_id, std::move(reply)));
              });
}

void AgentProxy::send_cancel(const std::string& session_id, Cancel kind, ReplyHandler on_reply) {
  const bool gives_up = kind == Cancel::give_up && is_own_tunnel_;
  control(kCancel, gives_up ? give_up_params(session_id) : session_params(session_id), std::move(on_reply));
}

void AgentProxy::send_answer(const OpenPermission& permission, std::string_view outcome, ReplyHandler on_reply) {
  control(kPermission, permission_params(permission.session_id, permission.request.permission_id, outcome),
          std::move(on_reply));
}

bool AgentProxy::deliver(const wire::Envelope& notification) {
  if (notification.method.equals(kEvent)) return deliver_event(notification.params);
  if (notification.method.equals(kTunnel) && !is_own_tunnel_) {
    is_own_tunnel_ = true;
    control(kSubscribe, "{}", ignore_reply);
    return true;
  }
  if (!is_own_tunnel_) return false;
  if (notification.method.equals(kEnded)) {
    on_agent_ended(notification.params["error"]);
    return true;
  }
  if (!notification.method.equals(kOutsideEvent)) return false;
  auto event = read_plain_event(notification.params["event"], connection_->peer());
  auto* const request = std::get_if<PermissionRequest>(std::get_if<TurnEvent>(&event));
  if (request) receive_permission(notification.params["agentSessionId"].string(), std::move(*request));
  return request != nullptr;
}

bool AgentProxy::deliver_event(wire::JsonView params) {
  const auto [request_id, json] = params.pick("requestId", "event");
  const std::shared_ptr<Turn> turn = find_turn(host_protocol().id_number(request_id).value_or(0));
  if (!turn) return false;

  auto read = read_plain_event(json, connection_->peer());
  if (auto* event = std::get_if<TurnEvent>(&read)) {
    if (auto* error = std::get_if<Error>(event)) {
      explain_login(read_error(connection_->explained(std::move(error->failure))),
                    [this, turn](const Result<Reply>& explained) {
                      if (turn->state != Turn::State::ended) receive(*turn, Error{explained.failure()});
                    });
    } else {
      receive(*turn, std::move(*event));
    }
  } else {
    abort_turn(turn->session_id, rpc::protocol_failure(connection_->peer(), std::get<wire::Finding>(read)));
  }
  return !turn->caller.keeps_notifications;
}

// The tunnel knows the outcome of each call that it has been sent, so it gets to answer those before it is ended.
void AgentProxy::on_agent_ended(wire::JsonView error) {
  if (agent_failure_) return;
  agent_failure_ = from_tunnel_error(
      {.code = std::string(failure_codes::kEnded), .message = "the agent has ended", .rpc = std::string(error.raw())});
  agent_failure_->rpc.clear();
  connection_->call_with({.deadline = call_deadline_, .is_control = true}, kConnect, "{}",
                         [self = shared_from_this()](const Result<Reply>& /*reply*/) {
                           Failure why = *self->agent_failure_;
                           // With an outcome, it is a failure of which a caller has been told.
                           why.outcome = self->last_error_code_ == why.code ? std::optional(Outcome::outcome_unknown)
                                                                            : std::nullopt;
                           self->connection_->close(std::move(why));
                         });
}

}  // namespace plugboard::dialects::ora_ipc
