#include "plugboard/process/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace plugboard::process {

namespace asio = boost::asio;
using boost::system::error_code;

std::shared_ptr<EventLoop> make_event_loop() { return std::make_shared<EventLoop>(1); }

void post(EventLoop& loop, std::function<void()> work) { asio::post(loop, std::move(work)); }

bool is_running_here(EventLoop& loop) { return loop.get_executor().running_in_this_thread(); }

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
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, EventLoop::executor_type> timer;
  std::function<void()> on_expiry = {};
  std::uint64_t starts = 0;  // Tells a wait that expired just before it was replaced from the current one.
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(State{decltype(State::timer)(loop)})) {}

Timer::~Timer() = default;

void Timer::start(Duration delay, std::function<void()> on_expiry) {
  state_->on_expiry = std::move(on_expiry);
  state_->timer.expires_after(delay);
  const std::uint64_t start = ++state_->starts;
  state_->timer.async_wait(while_alive(std::weak_ptr(state_), [start](State& state, error_code /*error*/) {
    if (state.starts == start) std::exchange(state.on_expiry, nullptr)();
  }));
}

void Timer::cancel() {
  ++state_->starts;
  state_->timer.cancel();
  state_->on_expiry = nullptr;
}

}  // namespace plugboard::process
