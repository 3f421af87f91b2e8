#pragma once

#include <cstddef>

#include "plugboard/process/worker.hpp"

namespace plugboard::process {

// A message of this size or more is worked on beside the loop. On the loop it would hold up every other call.
inline constexpr std::size_t kLargeMessageBytes = 256 * 1024;

// Each loop has one, for that work. Its jobs must only compute, since they wait for each other.
Worker& side_thread_of(EventLoop& loop);

}  // namespace plugboard::process
