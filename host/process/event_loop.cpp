#include "plugboard/process/event_loop.hpp"

#include <csignal>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>

namespace plugboard::process {

namespace asio = boost::asio;
using boost::system::error_code;
using Executor = EventLoop::executor_type;

std::shared_ptr<EventLoop> make_event_loop() { return std::make_shared<EventLoop>(1); }

void post(EventLoop& loop, std::function<void()> work) { asio::post(loop, std::move(work)); }

bool run_until(EventLoop& loop, const std::function<bool()>& done, std::optional<Duration> limit) {
  if (loop.stopped()) loop.restart();
  const auto keep_running = asio::make_work_guard(loop);
  const auto deadline = Clock::now() + limit.value_or(Duration::zero());
  while (!done()) {
    if ((limit ? loop.run_one_until(deadline) : loop.run_one()) == 0) return done();
  }
  return true;
}

std::string describe(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

struct Timer::State {
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> timer;
  std::function<void()> on_expiry = {};
  std::uint64_t starts = 0;  // Tells a wait that expired just before it was replaced from the current one.
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(State{decltype(State::timer)(loop)})) {}

Timer::~Timer() = default;

void Timer::start(Duration delay, std::function<void()> on_expiry) {
  state_->on_expiry = std::move(on_expiry);
  state_->timer.expires_after(delay);
  state_->timer.async_wait([weak = std::weak_ptr(state_), start = ++state_->starts](error_code) {
    const auto state = weak.lock();
    if (state && state->starts == start) std::exchange(state->on_expiry, nullptr)();
  });
}

void Timer::cancel() {
  ++state_->starts;
  state_->timer.cancel();
  state_->on_expiry = nullptr;
}

struct Watch::State {
  asio::posix::basic_stream_descriptor<Executor> descriptor;
  For direction;
  std::function<void()> on_ready;
  int original_flags = 0;
  bool armed = false;
};

Watch::Watch(EventLoop& loop, Descriptor descriptor, For direction, std::function<void()> on_ready)
    : state_(std::make_shared<State>(State{{loop, descriptor.get()}, direction, std::move(on_ready)})) {
  state_->original_flags = ::fcntl(descriptor.release(), F_GETFL);
  state_->descriptor.non_blocking(true);
}

Watch::~Watch() { close(); }

void Watch::arm() {
  if (fd() < 0 || std::exchange(state_->armed, true)) return;
  using Wait = asio::posix::descriptor_base;
  // A regular file cannot be waited for. The error then comes at once, which is right, as a file is always ready.
  state_->descriptor.async_wait(state_->direction == For::reading ? Wait::wait_read : Wait::wait_write,
                                [state = state_](error_code) {
                                  state->armed = false;
                                  if (state->descriptor.is_open()) state->on_ready();
                                });
}

void Watch::close() {
  if (fd() < 0) return;
  // A terminal or an inherited pipe is shared with programs that expect it to block.
  ::fcntl(fd(), F_SETFL, state_->original_flags);
  error_code ignored;
  std::ignore = state_->descriptor.close(ignored);
}

int Watch::fd() const { return state_->descriptor.native_handle(); }

struct StopSignals::State : std::enable_shared_from_this<State> {
  State(EventLoop& loop, std::function<void(int)> handler)
      : signals(loop, SIGINT, SIGTERM), on_signal(std::move(handler)) {}

  void wait() {
    signals.async_wait([weak = weak_from_this()](error_code error, int signal) {
      if (const auto state = weak.lock(); state && !error) {
        state->wait();
        state->on_signal(signal);
      }
    });
  }

  asio::basic_signal_set<Executor> signals;
  std::function<void(int)> on_signal;
};

StopSignals::StopSignals(EventLoop& loop, std::function<void(int signal)> on_signal)
    : state_(std::make_shared<State>(loop, std::move(on_signal))) {
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) state_->signals.add(SIGHUP);
  state_->wait();
}

StopSignals::~StopSignals() = default;

}  // namespace plugboard::process
