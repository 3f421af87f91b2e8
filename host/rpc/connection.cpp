#include "plugboard/rpc/connection.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/process/coarse_clock.hpp"
#include "plugboard/process/side_thread.hpp"
#include "plugboard/rpc/large_input.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/rpc/outgoing.hpp"

namespace plugboard::rpc {

using wire::MessageKind;

namespace {

// A call's method is kept for its messages, and a client may send one of any length.
constexpr std::size_t kLongestKeptMethod = 1024;

bool is_blank_to_skip(const Protocol& protocol, const wire::Frame& frame) {
  return protocol.bad_message == Protocol::BadMessage::is_skipped && !wire::JsonView(frame.payload).present();
}

}  // namespace

Connection::Connection(EventLoop& loop, const Protocol& protocol, process::Outbox& outbox, std::string peer,
                       Handlers handlers, ConnectionLimits limits)
    : loop_(loop),
      protocol_(protocol),
      outbox_(outbox),
      peer_(std::move(peer)),
      handlers_(std::move(handlers)),
      limits_(limits),
      budget_(process::MemoryBudget::of(loop)),
      decoder_(protocol.framing, protocol.max_message_bytes),
      next_id_(protocol.first_id),
      timer_(loop) {}

Connection::~Connection() {
  while (!calls_.empty()) take(calls_.begin());
}

std::optional<Connection::CallId> Connection::call(std::string_view method, std::string_view params,
                                                   std::optional<Deadline> deadline, ReplyHandler on_reply) {
  return call_with({deadline}, method, params, std::move(on_reply));
}

std::optional<Failure> Connection::obstacle_to_call(const CallOptions& options) const {
  constexpr std::size_t kMaxControlCalls = 4096;
  if (options.handle && options.handle->is_cancelled()) return call_cancelled();
  const auto busy = [this](std::string_view what, std::size_t limit) {
    return refusal(FailureKind::busy, failure_codes::kBusy,
                   fmt::format("{} is busy: the limit of {} is {}", peer_, what, limit));
  };
  if (options.is_control && control_calls_ >= kMaxControlCalls)
    return busy("cancels and permission answers in flight", kMaxControlCalls);
  if (!options.is_control && calls_.size() - control_calls_ >= limits_.max_calls)
    return busy("calls in flight (max-calls)", limits_.max_calls);
  return std::nullopt;
}

std::optional<Connection::CallId> Connection::call_with(const CallOptions& options, std::string_view method,
                                                        std::string_view params, ReplyHandler on_reply) {
  const auto refuse = [&](Failure failure) {
    fail_later(loop_, std::move(on_reply), std::move(failure));
    return std::nullopt;
  };
  if (auto obstacle = obstacle_to_call(options)) return refuse(std::move(*obstacle));
  const auto ticket = [&]() -> Result<process::Outbox::Ticket> {
    try {
      const std::string id = protocol_.id_json(next_id_);
      Draft draft{MessageKind::request, wire::encode_request(id, method, params), params.size(), id.size()};
      return options.is_checked_at_once ? send(std::move(draft)) : send_request(std::move(draft));
    } catch (const std::bad_alloc&) {
      return allocation_failed_for("the request");
    }
  }();
  if (!ticket) return refuse(ticket.failure());
  // No reply is read before this returns, so the call is recorded before it can be answered.
  const CallId id = next_id_++;
  Call& call = add_call(id);
  call.method = method.substr(0, kLongestKeptMethod);
  call.on_reply = std::move(on_reply);
  call.ticket = *ticket;
  call.handle = options.handle;
  call.is_control = options.is_control;
  if (options.is_control) ++control_calls_;
  if (options.deadline) set_deadline(call, *options.deadline);
  if (options.handle) options.handle->on_cancel([this, id] { abandon(id, call_cancelled()); });
  return id;
}

Connection::Call& Connection::add_call(CallId id) {
  Call& call = *calls_.emplace_back(spare_call_ ? std::move(spare_call_) : std::make_unique<Call>());
  call.id = id;
  return call;
}

void Connection::keep_for_reuse(std::unique_ptr<Call> ended) {
  ended->handle = nullptr;
  ended->expiry = Clock::time_point::max();
  ended->suspicion = nullptr;
  spare_call_ = std::move(ended);
}

std::unique_ptr<Connection::Call> Connection::take(const Calls::iterator& call) {
  std::unique_ptr<Call> taken = std::move(*call);
  if (call == calls_.begin()) {
    calls_.pop_front();
  } else {
    calls_.erase(call);
  }
  if (taken->is_control) --control_calls_;
  if (taken->handle) taken->handle->on_cancel(nullptr);
  return taken;
}

void Connection::limit(CallId call, Deadline deadline) {
  if (const auto open = find_call(call); open != calls_.end()) set_deadline(**open, deadline);
}

void Connection::abandon(CallId call, const Failure& why) {
  const auto owner = handlers_.keep_alive ? handlers_.keep_alive() : nullptr;
  if (const auto open = find_call(call); open != calls_.end()) fail(open, why);
}

void Connection::feed(std::string_view bytes) {
  // A handler has stopped the process, say, and its last output comes while an earlier frame is still in use.
  if (feeding_ || large_input_) fed_meanwhile_ += std::exchange(bytes, {});
  if (feeding_ || (large_input_ && !large_input_->is_ready())) return;
  feeding_ = true;
  outbox_.cork();
  std::exception_ptr first_thrown;
  try {
    if (large_input_) receive_large();
  } catch (...) {
    first_thrown = std::current_exception();
  }
  receive_all(bytes, first_thrown);
  while (!large_input_ && !fed_meanwhile_.empty()) receive_all(std::exchange(fed_meanwhile_, {}), first_thrown);
  feeding_ = false;
  drop_input_if_closed();
  outbox_.uncork();
  if (first_thrown) std::rethrow_exception(first_thrown);
}

void Connection::receive_all(std::string_view bytes, std::exception_ptr& first_thrown) {
  while (!closed_) {
    wire::FrameDecoder::Event event;
    try {
      const bool is_in_decoder = !decoder_.unfinished().empty();
      event = decoder_.next(bytes);
      const auto* const frame = std::get_if<wire::Frame>(&event);
      if (frame && is_in_decoder && should_scan_aside(*frame)) {
        fed_meanwhile_.insert(0, bytes);
        return scan_aside(*frame);
      }
    } catch (const std::bad_alloc&) {
      // The stream cannot be followed past bytes that are lost.
      return close(allocation_failed_for("a message of " + peer_));
    }
    if (const auto* finding = std::get_if<wire::Finding>(&event)) return close(protocol_failure(peer_, *finding));
    const auto* const frame = std::get_if<wire::Frame>(&event);
    if (!frame) return;
    try {
      receive(*frame);
    } catch (...) {
      if (!first_thrown) first_thrown = std::current_exception();
    }
  }
}

bool Connection::should_scan_aside(const wire::Frame& frame) const {
  return frame.payload.size() >= process::kLargeMessageBytes && handlers_.hold_input && !input_has_ended_;
}

void Connection::scan_aside(const wire::Frame& frame) {
  wire::FrameDecoder filled = std::exchange(decoder_, {protocol_.framing, protocol_.max_message_bytes});
  large_input_ = std::make_shared<LargeInput>(std::move(filled), frame, handlers_.hold_input());
  LargeInput::scan(large_input_, loop_, protocol_, handlers_.resume_input);
}

void Connection::receive_large() {
  const std::shared_ptr<LargeInput> input = std::exchange(large_input_, nullptr);
  auto& scanned = input->scanned();
  if (!scanned || is_blank_to_skip(protocol_, input->frame())) return receive(input->frame());
  receive_scanned(input->frame(), scanned->message, std::move(scanned->finding), std::move(scanned->result));
}

std::size_t Connection::held_input_bytes() const {
  return decoder_.unfinished().size() +
         (large_input_ ? large_input_->frame().payload.size() + fed_meanwhile_.size() : 0);
}

void Connection::end_input() {
  input_has_ended_ = true;
  if (large_input_) {
    large_input_->give_up_scan();
    feed({});
  }
  const bool is_lenient = protocol_.bad_message == Protocol::BadMessage::is_skipped;
  if (is_lenient && wire::is_valid_json(decoder_.unfinished())) feed("\n");
}

void Connection::receive(const wire::Frame& frame) {
  if (is_blank_to_skip(protocol_, frame)) return;
  wire::Envelope message;
  auto finding = protocol_.read(frame, message);
  receive_scanned(frame, message, std::move(finding), {});
}

void Connection::receive_scanned(const wire::Frame& frame, const wire::Envelope& message,
                                 std::optional<wire::Finding>&& finding, std::string&& result) {
  if (closed_) return;
  if (protocol_.speaks_only_when_asked && calls_.empty() && message.whole.present()) {
    finding = {wire::findings::kUnexpectedMessage, "it wrote while no request was pending: " + describe(message.whole)};
  }
  if (finding) return receive_invalid(frame, message, *finding);
  if (message.kind() == MessageKind::response) return receive_response(message, std::move(result));
  try {
    pass_on(message);
  } catch (const std::bad_alloc&) {
    // Nobody can tell any more what became of it, and a turn that has lost an update must not pass for a whole one.
    close(allocation_failed_for("a message of " + peer_));
  }
}

void Connection::pass_on(const wire::Envelope& message) {
  if (message.kind() == MessageKind::notification) {
    if (handlers_.on_notification) handlers_.on_notification(message);
  } else if (handlers_.on_request) {
    handlers_.on_request(message);
  } else {
    respond_error(message.id.raw(), wire::method_not_found(message.method.string()));
  }
}

Connection::Calls::iterator Connection::find_call(CallId id) {
  if (!calls_.empty() && calls_.front()->id == id) return calls_.begin();
  const auto found = std::ranges::lower_bound(calls_, id, {}, &Call::id);
  return found != calls_.end() && (*found)->id == id ? found : calls_.end();
}

Connection::Calls::iterator Connection::find_call(wire::JsonView id) {
  const auto number = protocol_.id_number(id);
  return number ? find_call(*number) : calls_.end();
}

void Connection::receive_response(const wire::Envelope& response, std::string&& result) {
  const auto found = find_call(response.id);
  if (found == calls_.end()) return receive_stray(response);
  std::unique_ptr<Call> taken = take(found);
  Call& call = *taken;
  if (!response.result.present() && !response.error.present()) {
    return handlers_.on_indirect_response(response, call.method, std::move(call.on_reply));
  }
  Result<Reply> reply =
      result.empty() ? read_reply(call, response) : Result<Reply>(Reply{protocol_.id_text(call.id), std::move(result)});
  const ReplyHandler on_reply = std::move(call.on_reply);
  keep_for_reuse(std::move(taken));
  on_reply(std::move(reply));
}

Result<Reply> Connection::read_reply(const Call& call, const wire::Envelope& response) const {
  try {
    if (response.result.present()) return Reply{protocol_.id_text(call.id), std::string(response.result.raw())};
    return explained(to_reply(peer_, call.method, protocol_.id_text(call.id), response).failure());
  } catch (const std::bad_alloc&) {
    return allocation_failed_for("the reply").with(Outcome::outcome_unknown);
  }
}

Failure Connection::explained(Failure failure) const {
  if (!handlers_.explain) return failure;
  return handlers_.explain(std::move(failure));
}

void Connection::close(Failure why) {
  if (closed_) return;
  // Set first, since explaining it may read the peer's log, and so run a handler.
  closed_ = why;
  closed_ = explained(std::move(why));
  timer_.cancel();
  if (handlers_.on_closed) process::call_guarded(loop_, [this] { handlers_.on_closed(*closed_); });
  while (!calls_.empty()) fail(calls_.begin(), *closed_);
  drop_input_if_closed();
}

// A failed instance stays listed for minutes, and must not keep half of a large message for that long.
void Connection::drop_input_if_closed() {
  if (!closed_ || feeding_) return;
  large_input_ = nullptr;
  std::string().swap(fed_meanwhile_);
  if (decoder_.unfinished().size() <= process::MemoryBudget::kSmallBytes) return;
  std::ignore = std::exchange(decoder_, wire::FrameDecoder(protocol_.framing, protocol_.max_message_bytes));
}

void Connection::fail(const Calls::iterator& call, const Failure& why) {
  const std::unique_ptr<Call> taken = take(call);
  const bool unsent = outbox_.withdraw(taken->ticket);
  if (protocol_.stray_reply == Protocol::BadMessage::ends_connection && !unsent && !closed_) {
    constexpr std::size_t kRemembered = 256;
    if (given_up_.size() == kRemembered) given_up_.erase(given_up_.begin());
    given_up_.push_back(taken->id);
  }
  const Outcome outcome = unsent ? Outcome::not_started : Outcome::outcome_unknown;
  process::call_guarded(loop_, [&] { taken->on_reply(closed_ ? why.with(outcome) : explained(why.with(outcome))); });
}

void Connection::set_deadline(Call& call, Deadline deadline) {
  const auto expiry = process::end_of_wait(deadline.length);
  if (expiry >= call.expiry) return;
  call.expiry = expiry;
  call.deadline = deadline;
  wake_at(expiry);
}

void Connection::wake_at(Clock::time_point time) {
  if (time >= next_wake_) return;
  next_wake_ = time;
  timer_.start(time - Clock::now(), [this] { expire_calls(); });
}

}  // namespace plugboard::rpc
