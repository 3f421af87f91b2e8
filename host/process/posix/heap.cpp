#include "plugboard/process/heap.hpp"

#include <malloc.h>

namespace plugboard::process {

HeapTrimmer::HeapTrimmer(EventLoop& loop) : budget_(MemoryBudget::of(loop)), timer_(loop) {
  // Each further arena would reserve 64 MB of address space, for a thread that is nearly always idle.
  ::mallopt(M_ARENA_MAX, 1);
  budget_->when_much_is_freed([this] { trim_soon(); });
}

HeapTrimmer::~HeapTrimmer() { budget_->when_much_is_freed(nullptr); }

// Not at once, since a busy host would only fetch the pages again.
void HeapTrimmer::trim_soon() {
  if (is_due_) return;
  timer_.start(std::chrono::seconds(1), [this] {
    is_due_ = false;
    ::malloc_trim(0);
  });
  is_due_ = true;
}

}  // namespace plugboard::process
