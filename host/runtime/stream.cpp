#include "plugboard/runtime/stream.hpp"

#include <fmt/core.h>

#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::runtime {

Failure reader_too_slow(StreamLimits limits) {
  return {FailureKind::busy, "stream_overflow",
          fmt::format("the stream's reader stayed more than {} bytes (max-stream-bytes) behind for {:g} s "
                      "(stream-patience)",
                      limits.max_bytes, to_seconds(limits.patience)),
          Outcome::outcome_unknown};
}

Failure no_room_for_stream(const process::MemoryBudget& budget) {
  return rpc::no_room_for("the events that the stream's reader has not taken", budget).with(Outcome::outcome_unknown);
}

}  // namespace plugboard::runtime
