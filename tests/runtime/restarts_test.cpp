#include "plugboard/runtime/restarts.hpp"

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using runtime::RestartSchedule;

TEST(RestartSchedule, DoublesTheDelayAndGivesUpWithinTheWindowOnly) {
  using enum dialects::Driver::Retry;
  const dialects::RestartPolicy policy{
      .max_restarts = 3, .window = 60s, .first_delay = 250ms, .max_delay = 1500ms, .success_resets_delay = true};
  const Clock::time_point start;
  RestartSchedule schedule;
  for (const Duration expected : {250ms, 500ms, 1000ms, 1500ms, 1500ms})
    EXPECT_EQ(schedule.after_failure(policy, uncounted, start), expected);
  schedule.after_success();
  for (const Duration expected : {250ms, 500ms, 1000ms})
    EXPECT_EQ(schedule.after_failure(policy, counted, start), expected);
  EXPECT_FALSE(RestartSchedule(schedule).after_failure(policy, counted, start + 60s));
  EXPECT_TRUE(schedule.after_failure(policy, counted, start + 61s));
  EXPECT_FALSE(schedule.after_failure(policy, never, start + 1h));
}

}  // namespace
}  // namespace plugboard::test
