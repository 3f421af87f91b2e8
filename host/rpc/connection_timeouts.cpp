#include <algorithm>

#include <fmt/core.h>

#include "plugboard/rpc/connection.hpp"
#include "plugboard/wire/text.hpp"

// What becomes of a call whose deadline has passed.
namespace plugboard::rpc {

void Connection::expire_calls() {
  const auto owner = handlers_.keep_alive ? handlers_.keep_alive() : nullptr;
  const auto now = Clock::now();
  auto next = Clock::time_point::max();
  next_wake_ = next;
  std::vector<CallId> expired;
  for (const auto& call : calls_) {
    if (call->expiry <= now) {
      expired.push_back(call->id);
    } else {
      next = std::min(next, call->expiry);
    }
  }
  wake_at(next);
  for (const CallId id : expired) expire(id);
}

void Connection::expire(CallId id) {
  auto call = find_call(id);
  if (call == calls_.end()) return;
  std::optional<Duration> more_time;
  if (const auto handle = (*call)->handle; handle && handle->on_timeout && !(*call)->suspicion) {
    process::call_guarded(loop_, [&] { more_time = handle->on_timeout(); });
    call = find_call(id);
    if (call == calls_.end()) return;
  }
  if (!more_time) return fail(call, timeout(**call));
  Call& extended = **call;
  extended.deadline.length += *more_time;
  extended.expiry = Clock::now() + *more_time;
  wake_at(extended.expiry);
}

Failure Connection::timeout(const Call& call) const {
  if (call.suspicion) return *call.suspicion;
  std::string message = fmt::format("{} did not answer {} within {:g} s ({})", peer_, wire::quote(call.method),
                                    to_seconds(call.deadline.length), call.deadline.setting);
  if (const std::string_view rest = decoder_.unfinished(); !rest.empty()) {
    message += fmt::format("; its output stops in the middle of a message: {}", wire::quote(rest, 80));
  } else if (!last_unknown_id_.empty()) {
    message += fmt::format("; it has sent a reply with the id {}, which no request had", last_unknown_id_);
  }
  return {FailureKind::deadline, std::string(failure_codes::kTimeout), std::move(message)};
}

}  // namespace plugboard::rpc
