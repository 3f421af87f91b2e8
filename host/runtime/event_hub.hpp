#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "plugboard/runtime/events.hpp"

namespace plugboard::runtime {

// Hands an instance's events to its subscribers. The latest of those that nobody heard wait for the next subscriber,
// since a client cannot subscribe before the instance has started.
class EventHub {
 public:
  static constexpr std::size_t kMaxUnheardBytes = EventStream::Log::kMaxUnheardBytes;

  EventHub(EventLoop& loop, StreamLimits limits, std::function<process::Hold()> hold);

  // The stream starts with `current`.
  std::shared_ptr<EventStream> subscribe(const StateChange& current);
  // The same, for a reader that may come back with its stream's position. It then gets what it has missed.
  std::shared_ptr<EventStream> subscribe_from(const StateChange& current, std::optional<std::uint64_t> position);
  void publish(InstanceEvent event);
  void note_dropped(std::uint64_t count) { log_->skip(count); }
  // Ends every stream, also those of later subscribers.
  void end() { log_->end(); }
  // Takes subscribers again.
  void resume();

 private:
  void leave_ended_readers();

  EventLoop& loop_;
  StreamLimits limits_;
  std::function<process::Hold()> hold_;
  std::uint64_t first_number_;
  std::shared_ptr<EventStream::Log> log_ = std::make_shared<EventStream::Log>(first_number_);
};

}  // namespace plugboard::runtime
