#pragma once

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

inline constexpr Duration kUsualTimeSlice = Duration::zero();

// For the calling thread. From Linux 6.12, a thread that wakes up takes the core at once from one with a longer slice,
// and the share of each stays the same. So a long one is for work that can wait. Elsewhere this does nothing.
void set_time_slice(Duration slice);

}  // namespace plugboard::process
