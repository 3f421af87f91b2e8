#include "plugboard/runtime/event_hub.hpp"

namespace plugboard::runtime {

EventHub::EventHub(EventLoop& loop, StreamLimits limits, std::function<process::Hold()> hold)
    : loop_(loop), limits_(limits), hold_(std::move(hold)) {
  log_->count_against(process::MemoryBudget::of(loop_));
}

std::shared_ptr<EventStream> EventHub::subscribe(const StateChange& current) {
  return std::make_shared<EventStream>(
      loop_, limits_, EventStream::Producer{hold_, [](Failure why) { return Error{std::move(why)}; }}, log_, current);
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
  log_ = std::make_shared<EventStream::Log>();
  log_->count_against(process::MemoryBudget::of(loop_));
  log_->end();
}

}  // namespace plugboard::runtime
