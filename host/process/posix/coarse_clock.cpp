#include "plugboard/process/coarse_clock.hpp"

#include <ctime>

namespace plugboard::process {

Clock::time_point end_of_wait(Duration length) {
  constexpr auto kLongWait = std::chrono::seconds(5);
  // The coarse clock lags by a tick, and the slowest kernel has a hundred a second.
  constexpr auto kTwoTicks = std::chrono::milliseconds(20);
  if (length < kLongWait) return Clock::now() + length;
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return Clock::time_point(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec)) + kTwoTicks +
         length;
}

}  // namespace plugboard::process
