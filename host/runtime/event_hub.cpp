#include "plugboard/runtime/event_hub.hpp"

namespace plugboard::runtime {
namespace {

std::size_t cost(const InstanceEvent& event) { return sizeof event + payload_bytes(event); }

}  // namespace

EventHub::EventHub(EventLoop& loop, StreamLimits limits, std::function<process::Hold()> hold)
    : loop_(loop), limits_(limits), hold_(std::move(hold)) {}

std::shared_ptr<EventStream> EventHub::subscribe(const StateChange& current) {
  auto stream = std::make_shared<EventStream>(
      loop_, limits_, EventStream::Producer{hold_, [](Failure why) { return Error{std::move(why)}; }});
  stream->push(current, 0);
  for (const InstanceEvent& event : std::exchange(unheard_, {})) stream->push(event, payload_bytes(event));
  unheard_bytes_ = 0;
  if (ended_) stream->end();
  std::erase_if(subscribers_, [](const auto& subscriber) { return subscriber.expired(); });
  subscribers_.push_back(stream);
  return stream;
}

void EventHub::publish(InstanceEvent event) {
  bool heard = false;
  for (const auto& subscriber : subscribers_) {
    if (const auto stream = subscriber.lock()) {
      stream->push(event, payload_bytes(event));
      heard = true;
    }
  }
  if (heard || std::holds_alternative<StateChange>(event) || cost(event) > kMaxUnheardBytes) return;
  unheard_bytes_ += cost(event);
  unheard_.push_back(std::move(event));
  for (; unheard_bytes_ > kMaxUnheardBytes; unheard_.pop_front()) unheard_bytes_ -= cost(unheard_.front());
}

void EventHub::end() {
  ended_ = true;
  for (const auto& subscriber : std::exchange(subscribers_, {})) {
    if (const auto stream = subscriber.lock()) stream->end();
  }
}

}  // namespace plugboard::runtime
