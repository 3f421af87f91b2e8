#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/runtime/detached_turn.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

// Keeps all detached turns of a host, within its TurnLimits and a quarter of its memory.
class TurnArchive {
 public:
  using TurnPtr = std::shared_ptr<DetachedTurn>;

  TurnArchive(EventLoop& loop, const HostOptions& options);

  TurnPtr open(const std::string& instance_id, const dialects::AgentRequest& request);
  void add(const TurnPtr& turn, TurnEvent event);
  // For one that has ended. Those who are reading it can still finish.
  void forget(const TurnPtr& turn);
  void forget_ended_of(const std::string& instance_id);
  // Oldest first.
  [[nodiscard]] std::vector<TurnPtr> turns_of(const std::string& instance_id) const;

 private:
  struct Ended {
    TurnPtr turn;
    Clock::time_point expiry;
  };

  void expire();
  void make_room();

  TurnLimits limits_;
  std::shared_ptr<process::MemoryBudget> memory_;
  std::shared_ptr<process::MemoryBudget> share_ = std::make_shared<process::MemoryBudget>();
  std::vector<TurnPtr> open_;
  std::deque<Ended> ended_;  // In the order of their ends.
  process::Timer expiry_timer_;
};

}  // namespace plugboard::runtime
