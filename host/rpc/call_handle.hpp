#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "plugboard/rpc/result.hpp"

namespace plugboard {

// A caller's hold on one call, which it passes in a shared_ptr when it makes that. It belongs to the loop's thread.
class CallHandle {
 public:
  // Ends the call as `call_cancelled`, with the outcome that it has by then. A turn is cancelled as ACP prescribes, and
  // ends when its agent says so. After the call's end this does nothing.
  void cancel();
  [[nodiscard]] bool is_cancelled() const { return cancelled_; }

  // JSON, valid during the call: what the plugin reports while it works on this, or an event of the turn.
  std::function<void(std::string_view progress)> on_progress;
  // Asked when the plugin's time to answer is up. It may give more time; with none, the call fails.
  std::function<std::optional<Duration>()> on_timeout;

  // For whoever has the call at the moment: `react` replaces any earlier one, and runs now if it is cancelled.
  void on_cancel(std::function<void()> react);
  // Whether anyone has the call, and would react.
  [[nodiscard]] bool is_taken() const { return react_ != nullptr; }

  // The released names of `cancel` and `on_cancel`.
  void withdraw() { cancel(); }
  void on_withdrawn(std::function<void()> react) { on_cancel(std::move(react)); }

 private:
  bool cancelled_ = false;
  std::function<void()> react_;
};

Failure call_cancelled();

}  // namespace plugboard
