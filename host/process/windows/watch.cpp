#include <boost/asio/io_context.hpp>
#include <boost/asio/windows/object_handle.hpp>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

struct Watch::State {
  boost::asio::windows::basic_object_handle<EventLoop::executor_type> object;
  std::function<void()> on_ready;
  bool armed = false;
};

Watch::Watch(EventLoop& loop, Descriptor descriptor, For /*direction*/, std::function<void()> on_ready)
    : state_(std::make_shared<State>(State{{loop, handle_of(descriptor)}, std::move(on_ready)})) {
  descriptor.release();
}

Watch::~Watch() { close(); }

void Watch::arm() {
  if (fd() < 0 || std::exchange(state_->armed, true)) return;
  state_->object.async_wait([state = state_](boost::system::error_code) {
    state->armed = false;
    if (state->object.is_open()) state->on_ready();
  });
}

void Watch::close() {
  boost::system::error_code ignored;
  std::ignore = state_->object.close(ignored);
}

int Watch::fd() const { return ::HandleToLong(state_->object.native_handle()); }

}  // namespace plugboard::process
