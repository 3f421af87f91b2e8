#include "plugboard/rpc/call_handle.hpp"

namespace plugboard {

void CallHandle::cancel() {
  cancelled_ = true;
  if (react_) std::exchange(react_, nullptr)();
}

void CallHandle::on_cancel(std::function<void()> react) {
  react_ = std::move(react);
  if (cancelled_) cancel();
}

Failure call_cancelled() { return refusal(FailureKind::wrong_state, "call_cancelled", "the call was cancelled"); }

}  // namespace plugboard
