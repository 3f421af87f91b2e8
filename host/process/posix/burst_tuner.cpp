#include "plugboard/process/burst_tuner.hpp"

#include <malloc.h>

#include "plugboard/process/time_slice.hpp"

namespace plugboard::process {

BurstTuner::BurstTuner(EventLoop& loop) : budget_(MemoryBudget::of(loop)), timer_(loop) {
  // Each further arena would reserve 64 MB of address space, for a thread that is nearly always idle.
  ::mallopt(M_ARENA_MAX, 1);
  // Fresh pages cost far more than a copy into them.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
  budget_->when_much_is_freed([this] { note_burst(); });
}

BurstTuner::~BurstTuner() { budget_->when_much_is_freed(nullptr); }

void BurstTuner::note_burst() {
  constexpr auto kPause = std::chrono::seconds(1);
  // So that one with no pause does not keep the memory of its peak for ever.
  constexpr auto kLongestBurst = std::chrono::seconds(10);
  if (burst_began_ && Clock::now() - *burst_began_ > kLongestBurst) return;
  timer_.start(kPause, [this] { end_burst(); });
  if (burst_began_) return;
  burst_began_ = Clock::now();
  set_time_slice(std::chrono::milliseconds(4));
}

void BurstTuner::end_burst() {
  burst_began_.reset();
  set_time_slice(kUsualTimeSlice);
  ::malloc_trim(0);
}

}  // namespace plugboard::process
