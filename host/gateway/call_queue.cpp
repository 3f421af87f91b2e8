#include "plugboard/gateway/call_queue.hpp"

#include <fmt/core.h>

#include "plugboard/process/coarse_clock.hpp"

namespace plugboard::gateway {

CallQueue::CallQueue(EventLoop& loop, std::string plugin, std::size_t max_waiting, Duration max_wait)
    : loop_(loop), plugin_(std::move(plugin)), max_waiting_(max_waiting), max_wait_(max_wait), timer_(loop) {}

void CallQueue::join(std::weak_ptr<void> wanted, TurnHandler on_turn) {
  if (waiting_.size() >= max_waiting_)
    std::erase_if(waiting_, [](const Waiter& each) { return each.wanted.expired(); });
  if (waiting_.size() >= max_waiting_) {
    return on_turn(refusal(FailureKind::busy, failure_codes::kBusy,
                           fmt::format("{} takes one call at a time, and {} wait (max-calls)", plugin_, max_waiting_)));
  }
  // By the clock of the calls' own deadlines, so that one which began earlier ends first.
  waiting_.push_back({std::move(wanted), std::move(on_turn), process::end_of_wait(max_wait_)});
  advance();
}

void CallQueue::advance() {
  const auto advance_later = while_alive(weak_from_this(), &CallQueue::advance);
  while (!waiting_.empty()) {
    const Waiter& first = waiting_.front();
    if (!turn_.expired() && !first.wanted.expired() && first.expiry > Clock::now())
      return timer_.start(first.expiry - Clock::now(), advance_later);
    const Waiter next = std::move(waiting_.front());
    waiting_.pop_front();
    if (next.wanted.expired()) continue;
    if (turn_.expired()) {
      const Turn turn(nullptr, [queue = weak_from_this(), advance_later](void* /*nothing*/) {
        if (const auto self = queue.lock()) process::post(self->loop_, advance_later);
      });
      turn_ = turn;
      next.on_turn(turn);
    } else {
      next.on_turn(
          refusal(FailureKind::deadline, failure_codes::kTimeout,
                  fmt::format("{} takes one call at a time, and was busy with others for {:g} s (call-timeout)",
                              plugin_, to_seconds(max_wait_))));
    }
  }
}

}  // namespace plugboard::gateway
