#include "plugboard/runtime/agent_sessions.hpp"

namespace plugboard::runtime {

using dialects::AgentRequest;

// NOLINTBEGIN(performance-unnecessary-value-param): the signature is released.
AgentSessions::AgentSessions(EventLoop& loop, std::shared_ptr<const HostOptions> options,
                             std::shared_ptr<dialects::Agent> agent, std::function<process::Hold()> hold,
                             Publisher publish)
    : loop_(loop),
      stream_limits_(options->streams),
      owner_(dialects::TurnOwner::of(loop, agent)),
      hold_(std::move(hold)),
      permissions_(*options, owner_, publish) {}
// NOLINTEND(performance-unnecessary-value-param)

void AgentSessions::forward(AgentRequest request, const std::shared_ptr<Interest>& interest, ReplyHandler on_reply) {
  owner_->submit(std::move(request), {.on_reply = std::move(on_reply), .handle = interest, .publishes_events = true});
}

void AgentSessions::stream(AgentRequest request, StreamHandler on_stream) {
  open_stream(std::move(request), std::move(on_stream), ignore_reply);
}

void AgentSessions::open_stream(AgentRequest request, StreamHandler on_stream, ReplyHandler on_reply) {
  if (!request.opens_turn()) {
    const Failure failure = invalid_request(wire::quote(request.method) + " opens no turn, so it has no stream");
    fail_later(loop_, std::move(on_stream), failure);
    return fail_later(loop_, std::move(on_reply), failure);
  }
  const auto handle = std::make_shared<CallHandle>();
  const auto stream = std::make_shared<std::shared_ptr<TurnStream>>();
  const auto on_begun = [stream, on_stream = std::move(on_stream)](const std::optional<Failure>& failure) {
    if (failure) return on_stream(*failure);
    on_stream(std::move(*stream));
  };
  auto log =
      owner_->submit(std::move(request), {.on_reply = std::move(on_reply), .on_begun = on_begun, .handle = handle});
  TurnStream::Producer producer{hold_, [](Failure why) { return Error{std::move(why)}; },
                                [handle] { handle->cancel(); }};
  *stream = std::make_shared<TurnStream>(loop_, stream_limits_, std::move(producer), std::move(log));
}

}  // namespace plugboard::runtime
