#include "plugboard/dialects/driver.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects {

void Driver::start(DoneHandler done) {
  rpc::Connection::Handlers wanted = handlers();
  wanted.on_closed = [own = std::move(wanted.on_closed), on_ended = context_.on_ended](const Failure& why) {
    on_ended(why);
    if (own) own(why);
  };
  rpc::Peer::Options options = context_.process;
  context_.process.command = {};  // An environment is large, and is needed only now.
  auto started = rpc::Peer::start(context_.loop, context_.manifest->dialect->protocol, std::move(options), wanted);
  if (!started) return process::post(context_.loop, [done, failure = started.failure()] { done(failure); });
  peer_ = *started;
  shake_hands(std::move(done));
}

rpc::Connection::Handlers Driver::handlers() {
  return {.on_notification = [publish = context_.on_notification](const wire::Envelope& notification) {
    publish(notification.method.string(), notification.params.raw());
  }};
}

void Driver::activate(ActivateReason /*reason*/, DoneHandler done) {
  process::post(context_.loop, [done = std::move(done)] { done(std::nullopt); });
}

void Driver::invoke(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  connection().call(method, params, context_.call_deadline, std::move(on_reply));
}

void Driver::stop(StopReason reason, std::function<void()> on_stopped) {
  if (!peer_ || connection().closed()) return kill(std::move(on_stopped));
  peer_->expect_exit();
  take_leave(reason, std::move(on_stopped));
}

void Driver::kill(std::function<void()> on_stopped) {
  if (!peer_) return process::post(context_.loop, std::move(on_stopped));
  peer_->stop({}, std::move(on_stopped));
}

void Driver::kill_now() {
  if (peer_) peer_->kill_now();
}

ReplyHandler Driver::checked(std::function<std::optional<Failure>(wire::JsonView result)> check, DoneHandler done) {
  return [self = shared_from_this(), check = std::move(check), done = std::move(done)](const Result<Reply>& reply) {
    done(reply ? check(wire::JsonView(reply->result)) : reply.failure());
  };
}

Failure Driver::bad_handshake(const wire::Finding& finding, std::string_view code) const {
  return {FailureKind::plugin, std::string(code),
          fmt::format("{} failed its handshake: {}", context_.process.name, finding.message), Outcome::completed};
}

}  // namespace plugboard::dialects
