#include "plugboard/dialects/driver.hpp"

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/failures.hpp"
#include "plugboard/process/diagnosis.hpp"
#include "plugboard/rpc/redactor.hpp"

namespace plugboard::dialects {

void Driver::start(DoneHandler done) {
  rpc::Connection::Handlers wanted = handlers();
  wanted.on_closed = [own = std::move(wanted.on_closed), on_ended = context_.on_ended,
                      weak = weak_from_this()](const Failure& why) {
    const auto self = weak.lock();
    if (!self || !self->may_start_again()) on_ended(why);
    if (own) own(why);
  };
  auto started = spawn(protocol(), std::move(wanted));
  if (!started) return fail_later(context_.loop, std::move(done), started.failure());
  peer_ = *started;
  shake_hands(std::move(done));
}

Result<std::shared_ptr<rpc::Peer>> Driver::spawn(const rpc::Protocol& spoken, rpc::Connection::Handlers wanted) const {
  rpc::Peer::Options options = context_.process;
  options.command = context_.command();
  return rpc::Peer::start(context_.loop, spoken, std::move(options), std::move(wanted));
}

rpc::Protocol Driver::protocol() const { return context_.manifest->dialect->protocol; }

bool Driver::pass_to_embedder(const wire::Envelope& request) {
  const auto handler = context_.reverse_handlers->find(request.method.string());
  if (handler == context_.reverse_handlers->end()) return false;
  const ReverseResponder respond = responder_for(peer_, request);
  try {
    handler->second({context_.manifest->id, handler->first, std::string(request.params.raw())}, respond);
  } catch (...) {
    respond(ReverseAnswer::error(wire::error_codes::kInternalError, "the host's handler failed"));
    throw;
  }
  return true;
}

void Driver::serve_by_embedder(const wire::Envelope& request) {
  if (!pass_to_embedder(request))
    connection().respond_error(request.id.raw(), wire::method_not_found(request.method.string()));
}

rpc::Connection::Handlers Driver::handlers() {
  return {.on_request = while_alive(weak_from_this(), &Driver::serve_by_embedder),
          .on_notification = [publish = context_.on_notification](const wire::Envelope& notification) {
            publish(notification.method.string(), notification.params.raw());
          }};
}

void Driver::activate(ActivateReason /*reason*/, DoneHandler done) {
  process::post(context_.loop, [done = std::move(done)] { done(std::nullopt); });
}

void Driver::invoke(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  call_method(method, params, nullptr, std::move(on_reply));
}

void Driver::call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                         ReplyHandler on_reply) {
  connection().call_with({context_.call_deadline, handle}, method, params, std::move(on_reply));
}

void Driver::stop(StopReason reason, std::function<void()> on_stopped) {
  if (!peer_ || connection().closed()) return kill(std::move(on_stopped));
  peer_->expect_exit();
  stop_politely(reason, std::move(on_stopped));
}

void Driver::stop_politely(StopReason reason, std::function<void()> on_stopped) {
  take_leave(reason, std::move(on_stopped));
}

void Driver::take_leave(StopReason /*reason*/, std::function<void()> on_stopped) {
  peer_->stop(usual_stop_stages(), std::move(on_stopped));
}

std::vector<rpc::StopStage> Driver::usual_stop_stages() const {
  using Action = rpc::StopStage::Action;
  return {{Action::close_stdin, context_.stop_patience}, {Action::terminate, context_.stop_patience}};
}

void Driver::kill(std::function<void()> on_stopped) {
  if (!peer_) return process::post(context_.loop, std::move(on_stopped));
  peer_->stop({}, std::move(on_stopped));
}

void Driver::kill_now() {
  if (peer_) peer_->kill_now();
}

std::optional<std::string> Driver::open_question() const {
  constexpr std::size_t kMaxQuotedBytes = 300;
  const std::string logged = context_.process.log->unfinished_line();
  if (const auto question = process::unfinished_question(logged))
    return "its stderr ends with " + wire::quote(*question, kMaxQuotedBytes);
  const auto question = peer_ ? process::unfinished_question(connection().unfinished_input()) : std::nullopt;
  if (!question) return std::nullopt;
  return "its stdout ends with " + wire::quote(*question, kMaxQuotedBytes);
}

Failure Driver::with_log(Failure failure) const {
  const bool is_its_fault = failure.kind == FailureKind::plugin || failure.kind == FailureKind::deadline;
  if (is_its_fault && failure.code != failure_codes::kStopping) {
    if (peer_) peer_->catch_up_with_log();
    failure = rpc::with_log(std::move(failure), *context_.process.log);
  }
  return rpc::Redactor(context_.process.log).failure(std::move(failure));
}

ReplyHandler Driver::checked(std::function<std::optional<Failure>(wire::JsonView result)> check, DoneHandler done) {
  return [self = shared_from_this(), check = std::move(check), done = std::move(done)](const Result<Reply>& reply) {
    done(reply ? check(wire::JsonView(reply->result)) : reply.failure());
  };
}

Failure Driver::bad_handshake(const wire::Finding& finding, std::string_view code) const {
  return handshake_failure(context_.process.name, code, finding.message);
}

}  // namespace plugboard::dialects
