#include "plugboard/runtime/restarts.hpp"

#include <algorithm>
#include <utility>

namespace plugboard::runtime {

using Retry = dialects::Driver::Retry;

std::optional<Duration> RestartSchedule::after_failure(const dialects::RestartPolicy& policy, Retry retry,
                                                       Clock::time_point now) {
  std::erase_if(counted_, [&](Clock::time_point then) { return now - then > policy.window; });
  if (retry == Retry::counted) counted_.push_back(now);
  if (retry == Retry::never || policy.max_restarts == 0 || std::cmp_greater(counted_.size(), policy.max_restarts))
    return std::nullopt;

  ++failures_in_a_row_;
  const int failures = policy.success_resets_delay ? failures_in_a_row_ : static_cast<int>(counted_.size());
  Duration delay = policy.first_delay;
  for (int i = 1; i < failures && delay < policy.max_delay; ++i) delay *= 2;
  return std::min(delay, policy.max_delay);
}

void RestartSchedule::after_success() { failures_in_a_row_ = 0; }

}  // namespace plugboard::runtime
