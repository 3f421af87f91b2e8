#include "plugboard/process/coarse_clock.hpp"

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(Deadline, ALongOneIsOnTheSameClockAsAShortOne) {
  for (const Duration length : {Duration(1s), Duration(1h)}) {
    const auto before = Clock::now();
    const auto end = process::end_of_wait(length);
    EXPECT_GT(end, before + length * 99 / 100);
    EXPECT_LE(end, Clock::now() + length + 20ms);
  }
}

}  // namespace
}  // namespace plugboard::test
