#include <fmt/core.h>

#include "plugboard/process/side_thread.hpp"
#include "plugboard/rpc/connection.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/rpc/outgoing.hpp"

// How a message gets into the outbox, within the limits.
namespace plugboard::rpc {

using wire::MessageKind;

std::optional<Failure> Connection::notify(std::string_view method, std::string_view params) {
  const auto ticket = queue_notification(method, params);
  return ticket ? std::nullopt : std::optional(ticket.failure());
}

Result<process::Outbox::Ticket> Connection::queue_notification(std::string_view method, std::string_view params) {
  return send({MessageKind::notification, wire::encode_notification(method, params), params.size()});
}

void Connection::respond(std::string_view id, std::string_view result) {
  send_response(id, wire::encode_result(id, result), result);
}

void Connection::respond_error(std::string_view id, std::string_view error) {
  send_response(id, wire::encode_error(id, error), error);
}

void Connection::send_response(std::string_view id, std::string payload, std::string_view content) {
  const bool is_large = payload.size() > process::MemoryBudget::kSmallBytes;
  const auto ticket = send({MessageKind::response, std::move(payload), content.size()});
  if (ticket || closed_) return;
  const std::string error = wire::error_object(wire::error_codes::kInternalError, ticket.failure().message);
  // With no room even for a small answer, the peer has stopped reading.
  if (is_large || ticket.failure().code != failure_codes::kBusy) {
    const auto replaced = send({MessageKind::response, wire::encode_error(id, error), error.size()});
    if (replaced || replaced.failure().kind != FailureKind::busy) return;
  }
  close({FailureKind::plugin, std::string(failure_codes::kStdinFailed), ticket.failure().message});
}

bool Connection::has_room_for(MessageKind kind, std::size_t bytes) const {
  // For a connection that is carried in the notifications of another, which must then have room too.
  constexpr std::size_t kWrapperBytes = 64;
  const std::size_t queued = outbox_.queued_bytes();
  // So little cannot wait for long, and an answer or a cancel must get through.
  if (kind != MessageKind::request && queued + bytes <= process::MemoryBudget::kSmallBytes) return true;
  if (kind == MessageKind::notification) return budget_->has_room_for(bytes);
  if (kind == MessageKind::response) return budget_->has_room_for(bytes + kWrapperBytes);
  return budget_->has_room_to_grow(queued, queued + bytes + kWrapperBytes);
}

std::optional<Failure> Connection::obstacle_to_send(const Draft& draft) const {
  const std::size_t bytes = draft.payload.size();
  if (closed_) return closed_->with(Outcome::not_started);
  if (bytes > protocol_.max_message_bytes) {
    return refusal(FailureKind::too_large, failure_codes::kRequestTooLarge,
                   fmt::format("the {} would be {} bytes, over the dialect's message size limit of {}",
                               to_string(draft.kind), bytes, protocol_.max_message_bytes));
  }
  if (outbox_.queued_bytes() + bytes > limits_.max_queued_bytes) {
    return refusal(FailureKind::busy, failure_codes::kBusy,
                   fmt::format("{} is not reading its input: the limit of unsent bytes (max-queued-bytes) is {}", peer_,
                               limits_.max_queued_bytes));
  }
  if (has_room_for(draft.kind, bytes)) return std::nullopt;
  return no_room_for(fmt::format("a {} of {} bytes to {}", to_string(draft.kind), bytes, peer_), *budget_);
}

Result<process::Outbox::Ticket> Connection::send(Draft&& draft) {
  if (auto obstacle = obstacle_to_send(draft)) return std::move(*obstacle);
  Result<Outgoing> outgoing = prepare(protocol_, std::move(draft), bool(handlers_.on_secret));
  if (!outgoing) return outgoing.failure();
  for (const std::string& secret : outgoing->secrets) handlers_.on_secret(wire::JsonView(secret));
  return outbox_.push(std::move(outgoing->frame));
}

Result<process::Outbox::Ticket> Connection::send_request(Draft&& draft) {
  if (draft.payload.size() < process::kLargeMessageBytes || !handlers_.hold_input) return send(std::move(draft));
  if (auto obstacle = obstacle_to_send(draft)) return std::move(*obstacle);
  const auto place = outbox_.reserve(draft.payload.size());
  if (!place) return send(std::move(draft));
  try {
    prepare_aside(std::move(draft), *place);
  } catch (const std::bad_alloc&) {
    outbox_.withdraw(*place);
    throw;
  }
  return *place;
}

void Connection::prepare_aside(Draft&& draft, process::Outbox::Ticket place) {
  const auto finish = [this, owner = std::weak_ptr(handlers_.keep_alive()), id = next_id_,
                       place](Result<Outgoing> outgoing) {
    if (const auto alive = owner.lock()) finish_sending(id, place, std::move(outgoing));
  };
  process::side_thread_of(loop_).run(
      [protocol = protocol_, kept = std::make_shared<Draft>(std::move(draft)), has_reader = bool(handlers_.on_secret)] {
        return prepare(protocol, std::move(*kept), has_reader);
      },
      finish, [finish](const std::exception_ptr& /*no_memory*/) { finish(allocation_failed_for("the request")); });
}

void Connection::finish_sending(CallId id, process::Outbox::Ticket place, Result<Outgoing> outgoing) {
  if (outgoing) {
    // Nothing is written before a later turn of the loop.
    outbox_.fill(place, std::move(outgoing->frame));
    for (const std::string& secret : outgoing->secrets) handlers_.on_secret(wire::JsonView(secret));
    return;
  }
  outbox_.withdraw(place);
  if (const auto call = find_call(id); call != calls_.end()) fail(call, outgoing.failure());
}

}  // namespace plugboard::rpc
