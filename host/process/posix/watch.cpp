#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <fcntl.h>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

struct Watch::State {
  boost::asio::posix::basic_stream_descriptor<EventLoop::executor_type> descriptor;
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
  using Wait = boost::asio::posix::descriptor_base;
  // A regular file cannot be waited for. The error then comes at once, which is right, as a file is always ready.
  state_->descriptor.async_wait(state_->direction == For::reading ? Wait::wait_read : Wait::wait_write,
                                [state = state_](boost::system::error_code) {
                                  state->armed = false;
                                  if (state->descriptor.is_open()) state->on_ready();
                                });
}

void Watch::close() {
  if (fd() < 0) return;
  // A terminal or an inherited pipe is shared with programs that expect it to block.
  ::fcntl(fd(), F_SETFL, state_->original_flags);
  boost::system::error_code ignored;
  std::ignore = state_->descriptor.close(ignored);
}

int Watch::fd() const { return state_->descriptor.native_handle(); }

}  // namespace plugboard::process
