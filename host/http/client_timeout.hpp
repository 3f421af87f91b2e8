#pragma once

#include <functional>
#include <optional>

#include "plugboard/process/coarse_clock.hpp"
#include "plugboard/process/event_loop.hpp"

namespace plugboard::http {

// How long a connection waits for its client. Only times are noted, so that a request costs no timer operation: a
// watchdog looks at them when it wakes.
class ClientTimeout {
 public:
  struct Handlers {
    // At each look: whether the client has done something that has not been noted.
    std::function<bool()> sees_progress;
    std::function<void()> on_expired;
  };

  ClientTimeout(EventLoop& loop, Duration limit, Handlers handlers);

  // The client has the whole limit from now.
  void expect_progress() { deadline_ = process::end_of_wait(limit_); }
  // It is the client that waits.
  void suspend() { deadline_.reset(); }
  // The next look comes within a tenth of a second.
  void look_soon();
  void end() { watchdog_.cancel(); }

 private:
  void look();

  Duration limit_;
  Handlers handlers_;
  process::Timer watchdog_;
  std::optional<Clock::time_point> deadline_;
  bool looks_soon_ = false;
};

}  // namespace plugboard::http
