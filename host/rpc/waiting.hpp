#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <type_traits>

#include "plugboard/rpc/call_handle.hpp"

// Waiting for anything that ends through a handler. `begin` starts it: `begin(done)`, or `begin(done, handle)` if it
// takes a CallHandle. `Value` is that of its Result, or void for a handler that gets nothing or an optional Failure.
namespace plugboard {

template <typename Value>
using ResultOf = std::conditional_t<std::is_void_v<Value>, std::optional<Failure>, Result<Value>>;

// Starts the work, and returns the function that cancels it. `on_ended` comes once.
template <typename Value, typename Begin>
std::function<void()> begin_cancellable(EventLoop& loop, Begin& begin, std::function<void(ResultOf<Value>)> on_ended) {
  const auto handle = std::make_shared<CallHandle>();
  const auto done = [unended = std::make_shared<decltype(on_ended)>(std::move(on_ended))](auto... result) {
    if (*unended) std::exchange(*unended, nullptr)(ResultOf<Value>(std::move(result)...));
  };
  if constexpr (std::is_invocable_v<Begin&, decltype(done), decltype(handle)>) {
    begin(done, handle);
  } else {
    begin(done);
  }
  return [&loop, handle, done] {
    // Work that cannot be cancelled goes on, and only the wait for it ends.
    if (!handle->is_taken()) fail_later(loop, done, call_cancelled().with(Outcome::outcome_unknown));
    handle->cancel();
  };
}

// Runs the loop on this thread until the work has ended. A stop request, from any thread, cancels it, and so does
// stopping the loop. Throws std::logic_error inside one of the loop's handlers, where it could wait for ever.
template <typename Value, typename Begin>
[[nodiscard]] ResultOf<Value> wait_for(EventLoop& loop, Begin begin, const std::stop_token& stop = {}) {
  if (process::is_running_here(loop))
    throw std::logic_error("wait_for cannot be used inside a handler; use async_call");
  if (stop.stop_requested()) return call_cancelled();
  const auto result = std::make_shared<std::optional<ResultOf<Value>>>();
  const auto cancel =
      begin_cancellable<Value>(loop, begin, [result](ResultOf<Value> ended) { result->emplace(std::move(ended)); });
  const std::stop_callback on_stop(stop, [&] { process::post(loop, cancel); });
  if (process::run_until(loop, [&] { return result->has_value(); })) return std::move(**result);
  cancel();
  return call_cancelled().with(Outcome::outcome_unknown);
}

}  // namespace plugboard
