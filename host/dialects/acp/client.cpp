#include "plugboard/dialects/acp/client.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/client_services.hpp"
#include "plugboard/dialects/acp/login.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/respond.hpp"
#include "plugboard/dialects/turn.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::acp {

using wire::JsonView;
using wire::ObjectWriter;

Client::Client(EventLoop& loop, rpc::Deadline call_deadline, NotificationHandler on_notification)
    : TurnOwner(loop, call_deadline), publish_(std::move(on_notification)) {}

void Client::offer(const Offer& offered, Launcher launcher) {
  capabilities_ = offered.capabilities();
  if (!offered.is_empty()) services_ = std::make_shared<ClientServices>(loop_, offered, std::move(launcher));
}

rpc::Connection::Handlers Client::handlers() {
  return {
      .on_request = while_alive(weak_from_this(), &Client::on_request),
      .on_notification = while_alive(weak_from_this(), &Client::on_notification),
      .on_damaged_notification = while_alive(weak_from_this(), &Client::on_damaged_notification),
      .on_closed = while_alive(weak_from_this(), [](Client& self, const Failure& /*why*/) { self.services_.reset(); })};
}

void Client::initialize(rpc::Deadline deadline, DoneHandler done) {
  const auto on_reply = [self = shared_from_this(), done = std::move(done)](const Result<Reply>& reply) {
    if (!reply) return done(reply.failure());
    const JsonView version = JsonView(reply->result)["protocolVersion"];
    if (version.integer() != kProtocolVersion) {
      return done(Failure{FailureKind::plugin, std::string(failure_codes::kWrongVersion),
                          fmt::format(R"({} does not speak ACP version {}: its "protocolVersion" is {})",
                                      self->connection_->peer(), kProtocolVersion, describe(version)),
                          Outcome::completed});
    }
    self->initialized_ = *reply;
    done(std::nullopt);
  };
  connection_->call(kInitialize, initialize_params_with(capabilities_), deadline, on_reply);
}

Result<Reply> Client::initialize_reply() const {
  if (const auto& why = connection_->closed()) return why->with(Outcome::not_started);
  return initialized_;
}

void Client::connect(ReplyHandler on_reply) {
  Result<Reply> reply = initialize_reply();
  if (reply) {
    const auto [info, capabilities, auth_methods] =
        JsonView(initialized_.result).pick("agentInfo", "agentCapabilities", "authMethods");
    reply->result = ObjectWriter()
                        .string("status", "connected")
                        .json("agentInfo", info.raw_or("null"))
                        .json("agentCapabilities", capabilities.raw_or("null"))
                        .json("authMethods", auth_methods.elements().empty() ? "" : auth_methods.raw())
                        .finish();
  }
  reply_later(std::move(on_reply), std::move(reply));
}

std::optional<rpc::Connection::CallId> Client::send_request(const AgentRequest& request,
                                                            const rpc::CallOptions& options, ReplyHandler on_reply) {
  // A second one could tell the agent of capabilities that we do not have.
  if (request.method == kInitialize) {
    reply_later(std::move(on_reply), as_forwarded(request.session_id, initialize_reply()));
    return std::nullopt;
  }
  auto check = [self = shared_from_this(), session_id = request.session_id, is_prompt = request.method == kPrompt,
                on_reply = std::move(on_reply)](Result<Reply> reply) {
    if (reply && is_prompt && !JsonView(reply->result)["stopReason"].is_string()) {
      reply = Failure{FailureKind::plugin, std::string(failure_codes::kInvalidResult),
                      fmt::format(R"({} answered a prompt with no "stopReason")", self->connection_->peer()),
                      Outcome::completed};
    }
    on_reply(as_forwarded(session_id, std::move(reply)));
  };
  return connection_->call_with(options, request.method, request.params,
                                observe(request.method, request.params, std::move(check)));
}

ReplyHandler Client::observe(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  if (const auto services = services_) on_reply = services->follow(method, params, std::move(on_reply));
  return [self = shared_from_this(), on_reply = std::move(on_reply)](Result<Reply> reply) {
    on_reply(self->with_login_advice(std::move(reply)));
  };
}

std::optional<std::string> Client::login_advice(const Failure& failure) const {
  return acp::login_advice(failure, JsonView(initialized_.result));
}

Result<Reply> Client::with_login_advice(Result<Reply> reply) const {
  if (reply || !asks_for_login(JsonView(reply.failure().rpc))) return reply;
  return as_login_failure(reply.failure(), JsonView(initialized_.result));
}

void Client::send_cancel(const std::string& session_id, Cancel /*kind*/, ReplyHandler on_reply) {
  auto failure = connection_->notify(kCancel, ObjectWriter().string("sessionId", session_id).finish());
  if (failure) return reply_later(std::move(on_reply), std::move(*failure));
  reply_later(std::move(on_reply), Reply{"", R"({"cancelled":true})"});
}

void Client::send_answer(const OpenPermission& permission, std::string_view outcome, ReplyHandler on_reply) {
  connection_->respond(permission.request.permission_id, ObjectWriter().json("outcome", outcome).finish());
  reply_later(std::move(on_reply), Reply{"", "{}"});
}

void Client::send_withdrawal(const OpenPermission& permission) {
  send_answer(permission, kCancelledOutcome, ignore_reply);
}

void Client::on_notification(const wire::Envelope& notification) {
  if (notification.method.equals(kUpdate)) {
    const auto [session, update] = notification.params.pick("sessionId", "update");
    if (const auto turn = find_turn(session.string())) {
      if (!update.is_object()) {
        const wire::Finding finding{wire::findings::kBadParams, R"(a session/update has no "update" object)"};
        return abort_turn(turn->session_id, rpc::protocol_failure(connection_->peer(), finding));
      }
      receive(*turn, SessionUpdate{std::string(update.raw())});
      if (!turn->caller.keeps_notifications) return;
    }
  }
  publish_(notification.method.string(), notification.params.raw());
}

// A turn that has lost an update must not pass for a whole one.
void Client::on_damaged_notification(const wire::Envelope& partial, const Failure& why) {
  if (!partial.method.equals(kUpdate)) return;
  const JsonView session = partial.params["sessionId"];
  if (const auto turn = session.is_string() ? find_turn(session.string()) : find_only_turn())
    abort_turn(turn->session_id, why);
}

void Client::on_request(const wire::Envelope& request) {
  const std::string method = request.method.string();
  if (const auto services = services_; services && services->offers(method)) {
    // Not `responder_for`, which needs a process: under Ora the connection runs inside another.
    const auto respond = [id = std::string(request.id.raw())](Client& self, const ReverseAnswer& answer) {
      respond_with(*self.connection_, id, answer);
    };
    return services->serve(method, request.params, while_alive(weak_from_this(), respond));
  }
  if (method != kRequestPermission) return connection_->respond_error(request.id.raw(), wire::method_not_found(method));
  const std::string_view permission = request.params.is_object() ? request.params.raw() : "{}";
  receive_permission(request.params["sessionId"].string(), {std::string(request.id.raw()), std::string(permission)});
}

}  // namespace plugboard::dialects::acp
