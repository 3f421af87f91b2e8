#pragma once

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// When a wait from now ends. For a long one it reads the system's coarse clock, which takes a fifth of the time, and
// is then right to within about 20 ms.
Clock::time_point end_of_wait(Duration length);

}  // namespace plugboard::process
