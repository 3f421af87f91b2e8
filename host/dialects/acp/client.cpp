#include "plugboard/dialects/acp/client.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::acp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::size_t kMaxOpenPermissions = 256;  // In one turn.

Result<Reply> as_forwarded(const std::string& session_id, Result<Reply> reply) {
  if (reply)
    reply->result = ObjectWriter().string("agentSessionId", session_id).json("response", reply->result).finish();
  return reply;
}

}  // namespace

Client::Client(EventLoop& loop, rpc::Deadline call_deadline, NotificationHandler on_notification)
    : loop_(loop), call_deadline_(call_deadline), publish_(std::move(on_notification)) {}

rpc::Connection::Handlers Client::handlers() {
  return {.on_request = while_alive(weak_from_this(), &Client::on_request),
          .on_notification = while_alive(weak_from_this(), &Client::on_notification),
          .on_damaged_notification = while_alive(weak_from_this(), &Client::on_damaged_notification)};
}

void Client::initialize(rpc::Deadline deadline, DoneHandler done) {
  const auto on_reply = [self = shared_from_this(), done = std::move(done)](const Result<Reply>& reply) {
    if (!reply) return done(reply.failure());
    const auto [version, info, capabilities, auth_methods] =
        JsonView(reply->result).pick("protocolVersion", "agentInfo", "agentCapabilities", "authMethods");
    if (version.integer() != kProtocolVersion) {
      return done(Failure{FailureKind::plugin, std::string(failure_codes::kWrongVersion),
                          fmt::format(R"({} does not speak ACP version {}: its "protocolVersion" is {})",
                                      self->connection_->peer(), kProtocolVersion, describe(version)),
                          Outcome::completed});
    }
    self->connected_ = {reply->request_id,
                        ObjectWriter()
                            .string("status", "connected")
                            .json("agentInfo", info.raw_or("null"))
                            .json("agentCapabilities", capabilities.raw_or("null"))
                            .json("authMethods", auth_methods.elements().empty() ? "" : auth_methods.raw())
                            .finish()};
    done(std::nullopt);
  };
  connection_->call("initialize", initialize_params(), deadline, on_reply);
}

void Client::connect(ReplyHandler on_reply) {
  if (const auto& why = connection_->closed()) return fail_later(loop_, on_reply, why->with(Outcome::not_started));
  process::post(loop_, [on_reply = std::move(on_reply), reply = connected_] { on_reply(reply); });
}

void Client::forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) {
  ReplyHandler wrap = [session_id = request.session_id, on_reply](Result<Reply> reply) {
    on_reply(as_forwarded(session_id, std::move(reply)));
  };
  // ACP has it only as a notification, so as a request it would get an error or no answer.
  if (request.method == kCancel) return reply_later(wrap, "null", send_cancel(request.target_session()));
  if (!request.opens_turn()) {
    connection_->call(request.method, request.params, call_deadline_, std::move(wrap));
    return;
  }

  const std::string session = request.target_session();
  const auto turn = std::make_shared<Turn>(Turn{std::move(on_event)});
  const auto end_turn = [self = shared_from_this(), turn, session, session_id = request.session_id,
                         is_prompt = request.method == kPrompt, on_reply = std::move(on_reply)](Result<Reply> answer) {
    if (answer && is_prompt && !JsonView(answer->result)["stopReason"].is_string()) {
      answer = Failure{FailureKind::plugin, std::string(failure_codes::kInvalidResult),
                       fmt::format(R"({} answered a prompt with no "stopReason")", self->connection_->peer()),
                       Outcome::completed};
    }
    if (self->find_turn(session) == turn) self->turns_.erase(session);
    self->withdraw_permissions(*turn);
    Result<Reply> reply = as_forwarded(session_id, std::move(answer));
    turn->on_event(last_event(reply));
    on_reply(std::move(reply));
  };
  // Updates name only their session, so two turns of one session could not be told apart.
  if (!turns_.emplace(session, turn).second) return fail_later(loop_, end_turn, session_busy(session));
  turn->call = connection_->call(request.method, request.params, forward_deadline(request, call_deadline_), end_turn);
}

void Client::cancel(const std::string& session_id, ReplyHandler on_reply) {
  reply_later(std::move(on_reply), R"({"cancelled":true})", send_cancel(session_id));
}

std::optional<Failure> Client::send_cancel(const std::string& session_id) {
  auto failure = connection_->notify(kCancel, ObjectWriter().string("sessionId", session_id).finish());
  // The turn stays open: the agent may still send updates, and only its answer ends the turn.
  if (const auto turn = find_turn(session_id); turn && turn->call) {
    turn->cancelled = true;
    withdraw_permissions(*turn);
    connection_->limit(*turn->call, cancel_deadline(call_deadline_));
  }
  return failure;
}

void Client::abort_turn(const std::string& session_id, const Failure& why) {
  const auto turn = find_turn(session_id);
  if (!turn || !turn->call) return;
  send_cancel(session_id);
  connection_->abandon(*turn->call, why);
}

void Client::answer_permission(const std::string& session_id, const std::string& permission_id,
                               std::string_view outcome, ReplyHandler on_reply) {
  const auto turn = find_turn(session_id);
  if (!turn || !turn->open_permissions.contains(permission_id)) {
    return fail_later(loop_, std::move(on_reply), unknown_permission(permission_id));
  }
  send_outcome(turn->open_permissions.extract(permission_id).mapped(), outcome);
  reply_later(std::move(on_reply), "{}", std::nullopt);
}

std::shared_ptr<Client::Turn> Client::find_turn(const std::string& session_id) const {
  const auto found = turns_.find(session_id);
  return found == turns_.end() ? nullptr : found->second;
}

void Client::on_notification(const wire::Envelope& notification) {
  if (notification.method.equals(kUpdate)) {
    const auto [session, update] = notification.params.pick("sessionId", "update");
    if (const auto turn = find_turn(session.string())) {
      if (update.is_object()) return turn->on_event(SessionUpdate{std::string(update.raw())});
      const wire::Finding finding{wire::findings::kBadParams, R"(a session/update has no "update" object)"};
      return abort_turn(session.string(), rpc::protocol_failure(connection_->peer(), finding));
    }
  }
  publish_(notification.method.string(), notification.params.raw());
}

// A turn that has lost an update must not pass for a whole one.
void Client::on_damaged_notification(const wire::Envelope& partial, const Failure& why) {
  if (!partial.method.equals(kUpdate)) return;
  const JsonView session = partial.params["sessionId"];
  if (session.is_string()) return abort_turn(session.string(), why);
  if (turns_.size() == 1) abort_turn(std::string(turns_.begin()->first), why);
}

void Client::on_request(const wire::Envelope& request) {
  if (!request.method.equals(kRequestPermission)) {
    return connection_->respond_error(request.id.raw(), wire::method_not_found(request.method.string()));
  }
  const auto turn = find_turn(request.params["sessionId"].string());
  if (!turn || turn->cancelled || turn->open_permissions.size() >= kMaxOpenPermissions) {
    return send_outcome(request.id.raw(), kCancelledOutcome);
  }
  // Agents reuse their ids, and a stale answer must never approve a new request.
  std::string id = fmt::format("permission-{}", ++permissions_asked_);
  turn->open_permissions.emplace(id, request.id.raw());
  turn->on_event(PermissionRequest{std::move(id), std::string(request.params.raw())});
}

void Client::withdraw_permissions(Turn& turn) {
  for (const auto& [id, request_id] : std::exchange(turn.open_permissions, {})) {
    send_outcome(request_id, kCancelledOutcome);
  }
}

void Client::send_outcome(std::string_view request_id, std::string_view outcome) {
  connection_->respond(request_id, ObjectWriter().json("outcome", outcome).finish());
}

void Client::reply_later(ReplyHandler on_reply, std::string result, const std::optional<Failure>& failure) {
  if (failure) return fail_later(loop_, std::move(on_reply), *failure);
  process::post(loop_, [on_reply = std::move(on_reply), result = std::move(result)] { on_reply(Reply{"", result}); });
}

}  // namespace plugboard::dialects::acp
