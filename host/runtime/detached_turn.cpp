#include "plugboard/runtime/detached_turn.hpp"

namespace plugboard::runtime {
namespace {

std::size_t kept_bytes(const TurnEvent& event) { return sizeof event + payload_bytes(event); }

}  // namespace

std::shared_ptr<void> DetachedTurn::watch(std::function<void()> on_event) {
  std::erase_if(watchers_, [](const auto& watcher) { return watcher.expired(); });
  auto watcher = std::make_shared<std::function<void()>>(std::move(on_event));
  watchers_.push_back(watcher);
  return watcher;
}

void DetachedTurn::add(TurnEvent event) {
  const TurnEvent& added = events_.emplace_back(std::move(event));
  set_bytes(bytes() + kept_bytes(added));
  if (dialects::ends_turn(added)) ended_at_ = std::chrono::system_clock::now();
  for (const auto& watcher : watchers_) {
    if (const auto alive = watcher.lock()) (*alive)();
  }
}

void DetachedTurn::drop_oldest() {
  set_bytes(bytes() - kept_bytes(events_.front()));
  events_.pop_front();
  ++dropped_;
}

void DetachedTurn::set_bytes(std::size_t bytes) {
  of_memory_.set(bytes);
  of_share_.set(bytes);
}

}  // namespace plugboard::runtime
