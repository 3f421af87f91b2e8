#pragma once

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// When a wait from now ends. For a long one it reads the system's coarse clock, which takes a fifth of the time, and
// may then be up to 20 ms late.
Clock::time_point end_of_wait(Duration length);

}  // namespace plugboard::process
