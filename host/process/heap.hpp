#pragma once

#include "plugboard/process/memory_budget.hpp"

namespace plugboard::process {

// While it lives, memory that a loop's queues have freed goes back to the system, where the allocator would keep it.
// It tunes the allocator of the whole process, so it is for a program's `main`.
class HeapTrimmer {
 public:
  explicit HeapTrimmer(EventLoop& loop);
  HeapTrimmer(const HeapTrimmer&) = delete;
  HeapTrimmer& operator=(const HeapTrimmer&) = delete;
  ~HeapTrimmer();

 private:
  void trim_soon();

  std::shared_ptr<MemoryBudget> budget_;
  Timer timer_;
  bool is_due_ = false;
};

}  // namespace plugboard::process
