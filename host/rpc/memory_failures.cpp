#include "plugboard/rpc/memory_failures.hpp"

#include <fmt/core.h>

namespace plugboard::rpc {

Failure no_room_for(std::string_view what, const process::MemoryBudget& budget) {
  return refusal(
      FailureKind::busy, kOutOfMemory,
      fmt::format("there is no room for {}: the limit of memory (--max-memory) is {} bytes, and {} are in use", what,
                  budget.limit(), budget.used()));
}

Failure allocation_failed_for(std::string_view what) {
  return refusal(
      FailureKind::busy, kOutOfMemory,
      fmt::format("the system gave the host no memory for {}; set --max-memory well below what the host may have",
                  what));
}

}  // namespace plugboard::rpc
