#include "plugboard/runtime/agent_sessions.hpp"

namespace plugboard::runtime {

using dialects::AgentRequest;

AgentSessions::AgentSessions(EventLoop& loop, std::shared_ptr<const HostOptions> options,
                             std::shared_ptr<dialects::Agent> agent, std::function<process::Hold()> hold,
                             Publisher publish)
    : loop_(loop),
      stream_limits_(options->streams),
      agent_(std::move(agent)),
      hold_(std::move(hold)),
      publish_(std::move(publish)),
      permissions_(loop, std::move(options), agent_, publish_) {}

void AgentSessions::forward(AgentRequest request, const std::shared_ptr<Interest>& interest, ReplyHandler on_reply) {
  if (!request.opens_turn()) return agent_->forward(request, nullptr, std::move(on_reply));
  const std::string session = request.target_session();
  when_free(session, [self = shared_from_this(), request = std::move(request), session, interest,
                      on_reply = std::move(on_reply)](std::optional<Failure> failure) {
    if (failure) return fail_later(self->loop_, on_reply, std::move(*failure));
    const auto publish = [self, session](TurnEvent event) {
      self->publish_(ForwardedTurnEvent{session, std::move(event)});
    };
    const std::weak_ptr turn = self->begin_turn(request, publish, on_reply);
    if (interest)
      interest->on_withdrawn(
          [weak = std::weak_ptr(self), turn] { while_alive(weak, &AgentSessions::abandon)(turn.lock()); });
  });
}

void AgentSessions::stream(AgentRequest request, StreamHandler on_stream) {
  open_stream(std::move(request), std::move(on_stream), ignore_reply);
}

void AgentSessions::open_stream(AgentRequest request, StreamHandler on_stream, ReplyHandler on_reply) {
  const std::string session = request.target_session();
  when_free(session, [self = shared_from_this(), request = std::move(request), on_stream = std::move(on_stream),
                      on_reply = std::move(on_reply)](const std::optional<Failure>& failure) {
    if (!failure) return self->begin_stream(request, on_stream, on_reply);
    fail_later(self->loop_, on_stream, *failure);
    fail_later(self->loop_, on_reply, *failure);
  });
}

void AgentSessions::begin_stream(const AgentRequest& request, StreamHandler on_stream, ReplyHandler on_reply) {
  struct Link {
    std::weak_ptr<TurnStream> stream;
    std::weak_ptr<Turn> turn;
    std::optional<Failure> refusal;
  };
  const auto link = std::make_shared<Link>();
  const auto on_reader_gone = [weak = weak_from_this(), link] {
    while_alive(weak, &AgentSessions::abandon)(link->turn.lock());
  };
  auto stream = std::make_shared<TurnStream>(
      loop_, stream_limits_,
      TurnStream::Producer{hold_, [](Failure why) { return Error{std::move(why)}; }, on_reader_gone});
  link->stream = stream;

  const auto deliver = [link](TurnEvent event) {
    const auto* error = std::get_if<Error>(&event);
    if (error && error->failure.outcome == Outcome::not_started) link->refusal = error->failure;
    const auto reader = link->stream.lock();
    if (!reader) return;
    const bool last = dialects::ends_turn(event);
    const std::size_t bytes = payload_bytes(event);
    reader->push(std::move(event), bytes);
    if (last) reader->end();
  };
  link->turn = begin_turn(request, deliver, std::move(on_reply));

  // A request that was refused at once has had its failure posted by now, ahead of this.
  process::post(loop_, [link, stream = std::move(stream), on_stream = std::move(on_stream)]() mutable {
    if (link->refusal) return on_stream(*link->refusal);
    on_stream(std::move(stream));
  });
}

// A client that cancels or reconnects often prompts again at once, before the agent has ended the old turn.
void AgentSessions::when_free(const std::string& session_id, DoneHandler proceed) {
  const auto busy = turns_.find(session_id);
  if (busy == turns_.end()) return proceed(std::nullopt);
  if (!busy->second->cancelled || busy->second->successor) return proceed(dialects::session_busy(session_id));
  busy->second->successor = std::move(proceed);
}

std::shared_ptr<AgentSessions::Turn> AgentSessions::begin_turn(const AgentRequest& request,
                                                               dialects::TurnHandler deliver, ReplyHandler on_reply) {
  auto turn = std::make_shared<Turn>(Turn{request.target_session(), std::move(deliver)});
  turns_[turn->session_id] = turn;
  agent_->forward(
      request, [self = shared_from_this(), turn](TurnEvent event) { self->on_event(*turn, std::move(event)); },
      std::move(on_reply));
  return turn;
}

void AgentSessions::on_event(Turn& turn, TurnEvent event) {
  if (auto* request = std::get_if<PermissionRequest>(&event)) {
    if (turn.cancelled) {
      return agent_->answer_permission(turn.session_id, request->permission_id, dialects::kCancelledOutcome,
                                       ignore_reply);
    }
    if (auto asked = permissions_.open(turn.session_id, std::move(*request))) turn.deliver(std::move(*asked));
    return;
  }
  if (!dialects::ends_turn(event)) return turn.deliver(std::move(event));
  turns_.erase(turn.session_id);
  permissions_.forget(turn.session_id);
  std::exchange(turn.deliver, nullptr)(std::move(event));
  if (turn.successor) std::exchange(turn.successor, nullptr)(std::nullopt);
}

void AgentSessions::cancel(const std::string& session_id, ReplyHandler on_reply) {
  if (const auto open = turns_.find(session_id); open != turns_.end()) {
    open->second->cancelled = true;
    permissions_.forget(session_id);
    if (const auto waiting = std::exchange(open->second->successor, nullptr)) {
      waiting(refusal(FailureKind::wrong_state, "turn_cancelled", "the turn was cancelled before it could start"));
    }
  }
  agent_->cancel(session_id, std::move(on_reply));
}

void AgentSessions::abandon(const std::shared_ptr<Turn>& turn) {
  if (turn && turn->deliver && !turn->cancelled) cancel(turn->session_id, ignore_reply);
}

}  // namespace plugboard::runtime
