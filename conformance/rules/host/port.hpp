#pragma once

#include <cstdint>
#include <memory>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::conformance {

// A loopback port that nothing listens on. While the pointer lives, no other conversation gets it, in any process.
std::shared_ptr<const std::uint16_t> reserve_port(EventLoop& loop);

}  // namespace plugboard::conformance
