#pragma once

#include <string_view>

#include "plugboard/process/memory_budget.hpp"
#include "plugboard/rpc/result.hpp"

namespace plugboard::rpc {

inline constexpr std::string_view kOutOfMemory = "out_of_memory";

// Both are refusals. `what` is such as "the request's body".
Failure no_room_for(std::string_view what, const process::MemoryBudget& budget);
Failure allocation_failed_for(std::string_view what);

}  // namespace plugboard::rpc
