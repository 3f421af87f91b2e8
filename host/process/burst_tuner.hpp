#pragma once

#include <optional>

#include "plugboard/process/memory_budget.hpp"

namespace plugboard::process {

// Fits the process to bursts of large messages. During one, freed memory is kept for the next message, and the loop's
// thread gives way to the processes that it wakes. After it, the memory goes back to the system.
// It tunes the allocator of the whole process, so it is for a program's `main`, on the loop's thread.
class BurstTuner {
 public:
  explicit BurstTuner(EventLoop& loop);
  BurstTuner(const BurstTuner&) = delete;
  BurstTuner& operator=(const BurstTuner&) = delete;
  ~BurstTuner();

 private:
  void note_burst();
  void end_burst();

  std::shared_ptr<MemoryBudget> budget_;
  Timer timer_;
  std::optional<Clock::time_point> burst_began_;
};

}  // namespace plugboard::process
