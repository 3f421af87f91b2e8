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
  static constexpr std::size_t kMaxUnheardBytes = 64 * 1024;

  EventHub(EventLoop& loop, StreamLimits limits, std::function<process::Hold()> hold);

  // The stream starts with `current`.
  std::shared_ptr<EventStream> subscribe(const StateChange& current);
  void publish(InstanceEvent event);
  // Ends every stream, also those of later subscribers.
  void end();
  // Takes subscribers again.
  void resume() { ended_ = false; }

 private:
  EventLoop& loop_;
  StreamLimits limits_;
  std::function<process::Hold()> hold_;
  std::vector<std::weak_ptr<EventStream>> subscribers_;
  std::list<InstanceEvent> unheard_;
  std::size_t unheard_bytes_ = 0;
  bool ended_ = false;
};

}  // namespace plugboard::runtime
