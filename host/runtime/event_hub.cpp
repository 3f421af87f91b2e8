#include "plugboard/runtime/event_hub.hpp"

#include <algorithm>
#include <chrono>

namespace plugboard::runtime {
namespace {

// Numbers start from this, so that a position in an earlier instance's events lies before all of a later one's.
std::uint64_t microseconds_since_1970() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

}  // namespace

EventHub::EventHub(EventLoop& loop, StreamLimits limits, std::function<process::Hold()> hold)
    : loop_(loop), limits_(limits), hold_(std::move(hold)), first_number_(microseconds_since_1970()) {
  log_->count_against(process::MemoryBudget::of(loop_));
}

std::shared_ptr<EventStream> EventHub::subscribe(const StateChange& current) {
  return std::make_shared<EventStream>(
      loop_, limits_, EventStream::Producer{hold_, [](Failure why) { return Error{std::move(why)}; }}, log_, current);
}

std::shared_ptr<EventStream> EventHub::subscribe_from(const StateChange& current,
                                                      std::optional<std::uint64_t> position) {
  log_->keep_history();
  auto stream = subscribe(current);
  if (position) stream->resume_at(std::clamp(*position, first_number_, log_->next_number()));
  return stream;
}

void EventHub::publish(InstanceEvent event) {
  leave_ended_readers();
  // The next subscriber gets the state as it is then.
  if (!log_->has_readers() && std::holds_alternative<StateChange>(event)) return;
  const std::size_t bytes = payload_bytes(event);
  log_->append(std::move(event), bytes);
}

void EventHub::resume() {
  leave_ended_readers();
  log_->reopen();
}

// Those who have been told of the end keep the old log. What comes now is for later subscribers.
void EventHub::leave_ended_readers() {
  if (!log_->has_ended() || !log_->has_readers()) return;
  log_ = std::make_shared<EventStream::Log>(log_->next_number());
  log_->count_against(process::MemoryBudget::of(loop_));
  log_->end();
}

}  // namespace plugboard::runtime
