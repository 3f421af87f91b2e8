#include "plugboard/dialects/turn_owner.hpp"

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/turn.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects {
namespace {

Failure cancelled_before_start() {
  return refusal(FailureKind::wrong_state, "turn_cancelled", "the turn was cancelled before it could start");
}

}  // namespace

Result<Reply> as_forwarded(const std::string& session_id, Result<Reply> reply) {
  if (reply)
    reply->result = wire::ObjectWriter().string("agentSessionId", session_id).json("response", reply->result).finish();
  return reply;
}

void TurnOwner::forward(const AgentRequest& request, TurnHandler on_event, ReplyHandler on_reply) {
  submit(request, {std::move(on_reply), std::move(on_event)});
}

std::shared_ptr<TurnLog> TurnOwner::submit(AgentRequest request, TurnCaller caller) {
  if (request.opens_turn()) return open_turn(std::make_shared<Turn>(Turn{std::move(request), std::move(caller)}));
  if (auto failure = request.check()) {
    reply_later(std::move(caller.on_reply), std::move(*failure));
  } else if (request.method == acp::kCancel) {
    // ACP has it only as a notification, so as a request it would get an error or no answer.
    cancel(request.target_session(),
           [session = request.session_id, on_reply = std::move(caller.on_reply)](Result<Reply> reply) {
             if (reply) reply->result = "null";
             on_reply(as_forwarded(session, std::move(reply)));
           });
  } else {
    send_request(request, {deadline_for(request.method), caller.handle}, std::move(caller.on_reply));
  }
  return nullptr;
}

rpc::Deadline TurnOwner::deadline_for(std::string_view method) const {
  const bool waits_for_person = method == acp::kAuthenticate && settings_.login_timeout > call_deadline_.length;
  return waits_for_person ? rpc::Deadline{settings_.login_timeout, "login-timeout"} : call_deadline_;
}

std::shared_ptr<TurnLog> TurnOwner::open_turn(const std::shared_ptr<Turn>& turn) {
  follow(*turn);
  const std::shared_ptr<Turn> earlier = find_turn(turn->session_id);
  if (auto failure = turn->request.check()) {
    refuse(turn, std::move(*failure));
  } else if (!earlier) {
    begin(turn);
  } else if (earlier->state == Turn::State::cancelled && !earlier->successor) {
    // A client that cancels or reconnects often prompts again at once, before the agent has ended the old turn.
    const auto budget = process::MemoryBudget::of(loop_);
    turn->waiting_request = process::Claim(budget);
    if (turn->waiting_request.try_set(turn->request.params.size())) {
      earlier->successor = turn;
    } else {
      refuse(turn, rpc::no_room_for("a turn that waits for the one before", *budget));
    }
  } else {
    // Updates name only their session, so two turns of one session could not be told apart.
    refuse(turn, session_busy(turn->session_id));
  }
  if (const auto handle = turn->caller.handle) {
    handle->on_cancel(while_alive(weak_owner(), [weak = std::weak_ptr(turn)](TurnOwner& self) {
      if (const auto cancelled = weak.lock()) self.on_handle_cancelled(cancelled);
    }));
  }
  return turn->log;
}

// Gives a caller that takes events by callback a cursor, which never falls behind.
void TurnOwner::follow(Turn& turn) {
  const TurnCaller& caller = turn.caller;
  if (!caller.on_event && !caller.publishes_events) return;
  const auto pass_on = [&turn, &caller,
                        publish = caller.publishes_events ? settings_.publish : nullptr](TurnEvent event) {
    if (caller.handle && caller.handle->on_progress) caller.handle->on_progress(to_json(event));
    if (caller.on_event) return caller.on_event(std::move(event));
    // One that was refused while it waited is no news to others.
    if (publish && turn.state != Turn::State::waiting) publish(turn.session_id, turn.id, std::move(event));
  };
  turn.follower = std::make_unique<TurnLog::Cursor>(turn.log, [&loop = loop_, &turn, pass_on] {
    while (auto event = turn.follower->next()) process::call_guarded(loop, [&] { pass_on(std::move(*event)); });
  });
}

void TurnOwner::begin(const std::shared_ptr<Turn>& turn) {
  turn->state = Turn::State::open;
  turns_[turn->session_id] = turn;
  std::erase(cancelled_sessions_, turn->session_id);
  const AgentRequest request = std::move(turn->request);
  turn->waiting_request = {};
  const rpc::CallOptions options{.deadline = forward_deadline(request, call_deadline_),
                                 .is_checked_at_once = turn->caller.on_begun != nullptr};
  turn->call = send_request(request, options, [self = weak_owner().lock(), turn](Result<Reply> reply) {
    self->on_answer(*turn, std::move(reply));
  });
  if (turn->call) turns_by_call_[*turn->call] = turn;
  // A request that was refused at once has had its failure posted by now, ahead of this.
  if (turn->caller.on_begun)
    process::post(loop_, [turn] { std::exchange(turn->caller.on_begun, nullptr)(turn->refusal); });
}

void TurnOwner::refuse(const std::shared_ptr<Turn>& turn, Failure why) {
  process::post(loop_, [turn, why = std::move(why)] {
    turn->add(Error{why});
    turn->state = Turn::State::ended;
    turn->log->end();
    turn->caller.on_reply(why);
    if (turn->caller.on_begun) std::exchange(turn->caller.on_begun, nullptr)(why);
  });
}

void TurnOwner::receive(Turn& turn, TurnEvent event) {
  if (auto* request = std::get_if<PermissionRequest>(&event))
    return receive_permission(turn.session_id, std::move(*request));
  if (!ends_turn(event)) return turn.add(std::move(event));
  // Only the answer is still to come.
  if (turn.call) connection_->limit(*turn.call, call_deadline_);
  end(turn, std::move(event));
}

void TurnOwner::on_answer(Turn& turn, Result<Reply> reply) {
  if (turn.state != Turn::State::ended) {
    if (!reply && reply.failure().outcome == Outcome::outcome_unknown)
      send_cancel(turn.session_id, Cancel::give_up, ignore_reply);
    end(turn, last_event(reply));
  }
  std::exchange(turn.caller.on_reply, nullptr)(std::move(reply));
}

void TurnOwner::end(Turn& turn, TurnEvent last) {
  turn.state = Turn::State::ended;
  turns_.erase(turn.session_id);
  if (turn.call) turns_by_call_.erase(*turn.call);
  withdraw(turn.permissions, turn.session_id);
  if (const auto* error = std::get_if<Error>(&last)) {
    if (error->failure.outcome == Outcome::not_started) turn.refusal = error->failure;
    if (error->failure.outcome == Outcome::outcome_unknown) note_cancelled(turn.session_id);
  }
  // The successor has the session before anyone who hears of the end can ask for it.
  if (turn.successor) begin(std::exchange(turn.successor, nullptr));
  turn.add(std::move(last));
  turn.log->end();
}

void TurnOwner::cancel(const std::string& session_id, ReplyHandler on_reply) {
  if (auto failure = check_session_id(session_id)) return reply_later(std::move(on_reply), std::move(*failure));
  send_cancel(session_id, Cancel::ask, std::move(on_reply));
  withdraw_permissions(session_id);
  note_cancelled(session_id);
  const std::shared_ptr<Turn> turn = find_turn(session_id);
  if (!turn) return;
  turn->state = Turn::State::cancelled;
  if (turn->successor) refuse(std::exchange(turn->successor, nullptr), cancelled_before_start());
  if (turn->call) connection_->limit(*turn->call, cancel_deadline(call_deadline_));
}

void TurnOwner::on_handle_cancelled(const std::shared_ptr<Turn>& turn) {
  if (turn->state == Turn::State::open) return cancel(turn->session_id, ignore_reply);
  const std::shared_ptr<Turn> earlier = find_turn(turn->session_id);
  if (earlier && earlier->successor == turn)
    refuse(std::exchange(earlier->successor, nullptr), cancelled_before_start());
}

void TurnOwner::abort_turn(const std::string& session_id, const Failure& why) {
  if (const auto turn = find_turn(session_id); turn && turn->call) connection_->abandon(*turn->call, why);
}

void TurnOwner::note_cancelled(const std::string& session_id) {
  constexpr std::size_t kRemembered = 1024;
  std::erase(cancelled_sessions_, session_id);
  if (cancelled_sessions_.size() == kRemembered) cancelled_sessions_.pop_front();
  cancelled_sessions_.push_back(session_id);
}

std::shared_ptr<Turn> TurnOwner::find_turn(const std::string& session_id) const {
  const auto found = turns_.find(session_id);
  return found == turns_.end() ? nullptr : found->second;
}

std::shared_ptr<Turn> TurnOwner::find_turn(rpc::Connection::CallId call) const {
  const auto found = turns_by_call_.find(call);
  return found == turns_by_call_.end() ? nullptr : found->second;
}

std::shared_ptr<Turn> TurnOwner::find_only_turn() const {
  return turns_.size() == 1 ? turns_.begin()->second : nullptr;
}

void TurnOwner::reply_later(ReplyHandler on_reply, Result<Reply> reply) const {
  process::post(loop_, [on_reply = std::move(on_reply), reply = std::move(reply)] { on_reply(reply); });
}

}  // namespace plugboard::dialects
