#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "plugboard/rpc/result.hpp"

namespace plugboard::gateway {

// Lines up the calls for a plugin that takes one at a time, since a client cannot know of the others.
class CallQueue : public std::enable_shared_from_this<CallQueue> {
 public:
  // The next call goes when this is dropped.
  using Turn = std::shared_ptr<void>;
  using TurnHandler = std::function<void(Result<Turn>)>;

  // `plugin` is the subject of errors.
  CallQueue(EventLoop& loop, std::string plugin, std::size_t max_waiting, Duration max_wait);

  // `on_turn` may come at once. It never comes after `wanted` has expired.
  void join(std::weak_ptr<void> wanted, TurnHandler on_turn);

 private:
  struct Waiter {
    std::weak_ptr<void> wanted;
    TurnHandler on_turn;
    Clock::time_point expiry;
  };

  void advance();

  EventLoop& loop_;
  std::string plugin_;
  std::size_t max_waiting_;
  Duration max_wait_;
  std::deque<Waiter> waiting_;
  std::weak_ptr<void> turn_;
  process::Timer timer_;
};

}  // namespace plugboard::gateway
