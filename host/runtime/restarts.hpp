#pragma once

#include <optional>
#include <vector>

#include "plugboard/dialects/driver.hpp"

namespace plugboard::runtime {

// Applies a restart policy to one instance's failures. It reads no clock.
class RestartSchedule {
 public:
  // How long to wait before starting again, or nothing to give up.
  std::optional<Duration> after_failure(const dialects::RestartPolicy& policy, dialects::Driver::Retry retry,
                                        Clock::time_point now);
  void after_success();

 private:
  std::vector<Clock::time_point> counted_;  // Those within the window.
  int failures_in_a_row_ = 0;
};

}  // namespace plugboard::runtime
