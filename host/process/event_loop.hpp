#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/process/descriptor.hpp"

namespace boost::asio {
class io_context;
}

// Asio costs seconds to compile in each file that includes it, so the few parts of it that the layers above need are
// declared here. Everything on one loop belongs to the thread that runs it. A callback never runs after the object
// that it was given to is gone, and may itself destroy that object.
namespace plugboard {

using EventLoop = boost::asio::io_context;
using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}
// The longest wait that a setting may ask for, which keeps deadlines far from overflow.
inline constexpr double kMaxSeconds = 365.0 * 24 * 3600;

// A callback that runs `method` on its object, which it keeps alive meanwhile, or nothing once the object is gone.
template <typename Object, typename Method>
auto while_alive(std::weak_ptr<Object> object, Method method) {
  return [object = std::move(object), method = std::move(method)](auto&&... arguments) {
    if (const auto alive = object.lock()) std::invoke(method, *alive, std::forward<decltype(arguments)>(arguments)...);
  };
}

// A callback that runs `then` when it has been called `count` times.
inline std::function<void()> after_calls(std::size_t count, std::function<void()> then) {
  return [left = std::make_shared<std::size_t>(count), then = std::move(then)] {
    if (--*left == 0) then();
  };
}

}  // namespace plugboard

namespace plugboard::process {

std::shared_ptr<EventLoop> make_event_loop();
// May be called from any thread.
void post(EventLoop& loop, std::function<void()> work);
// Whether this thread is inside one of its handlers.
bool is_running_here(EventLoop& loop);
// Runs the loop until `done()`, which is asked after every event. False if the time ran out first.
bool run_until(EventLoop& loop, const std::function<bool()>& done, std::optional<Duration> limit = std::nullopt);

// Runs code that is not ours. What it throws comes out of the loop's `run` on a later turn, so that the caller can
// finish its own work first.
template <typename Callback>
void call_guarded(EventLoop& loop, const Callback& callback) {
  try {
    callback();
  } catch (...) {
    post(loop, [thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  }
}
// Its `what()`, where it has one.
std::string describe(const std::exception_ptr& thrown);

class Timer {
 public:
  explicit Timer(EventLoop& loop);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  // Replaces any earlier start.
  void start(Duration delay, std::function<void()> on_expiry);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Owns a descriptor, keeps it non-blocking, and calls back once after each `arm()` when it is ready. On Windows it
// takes no pipe, only a process or an event. So this is for the folders of the systems: other code uses Reader and
// Writer.
class Watch {
 public:
  enum class For { reading, writing };

  Watch(EventLoop& loop, Descriptor descriptor, For direction, std::function<void()> on_ready);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  void arm();
  void close();
  // Negative once closed.
  [[nodiscard]] int fd() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Takes over SIGINT and SIGTERM while it lives, and SIGHUP unless that is ignored, as under nohup. On Windows,
// Ctrl-C comes as SIGINT, and Ctrl-Break and the closing of the console as SIGTERM.
class StopSignals {
 public:
  StopSignals(EventLoop& loop, std::function<void(int signal)> on_signal);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace plugboard::process
