#include <boost/asio/windows/overlapped_ptr.hpp>

#include "plugboard/process/pipe_ends.hpp"
#include "plugboard/process/windows/blocking_handle.hpp"
#include "plugboard/process/windows/blocking_io.hpp"
#include "plugboard/process/windows/overlapped_pipe.hpp"

namespace plugboard::process {

struct ReadEnd::State : std::enable_shared_from_this<State> {
  State(EventLoop& owner, Descriptor handle, std::function<void(std::string_view)> handler)
      : loop(owner), pipe(try_to_adopt(owner, handle)), on_read(std::move(handler)) {
    if (!pipe.is_open()) blocking.emplace(owner, std::move(handle));
  }

  void read() {
    if ((!pipe.is_open() && !blocking) || std::exchange(is_reading, true)) return;
    if (!blocking) return wait_for_bytes();
    blocking->run([most = read_limit](HANDLE handle) { return read_blocking(handle, most); },
                  while_alive(weak_from_this(), &State::deliver));
  }

  // A read of no bytes ends when there are some, and leaves them in the pipe. So an idle plugin costs no buffer, and
  // `take_available` misses nothing.
  void wait_for_bytes() {
    boost::asio::windows::overlapped_ptr request(
        loop,
        while_alive(weak_from_this(), [](State& self, boost::system::error_code, std::size_t) { self.on_ready(); }));
    static char nothing = 0;
    if (::ReadFile(pipe.native_handle(), &nothing, 0, nullptr, request.get()) || ::GetLastError() == ERROR_IO_PENDING) {
      request.release();
    } else {
      request.complete({}, 0);
    }
  }

  void on_ready() {
    if (!pipe.is_open()) return;
    const auto available = bytes_in_pipe();
    if (available == 0U) return wait_for_bytes();
    deliver(available ? read_blocking(pipe.native_handle(), std::min(*available, read_limit)) : "");
  }

  void deliver(const std::string& bytes) {
    is_reading = false;
    on_read(bytes);
  }

  // Nothing at the end of the stream.
  std::optional<std::size_t> bytes_in_pipe() {
    DWORD count = 0;
    if (!::PeekNamedPipe(pipe.native_handle(), nullptr, 0, nullptr, &count, nullptr)) return std::nullopt;
    return count;
  }

  EventLoop& loop;
  OverlappedPipe pipe;
  std::optional<BlockingHandle> blocking;  // In place of `pipe`.
  std::function<void(std::string_view)> on_read;
  std::size_t read_limit = kMaxReadBytes;
  bool is_reading = false;
};

ReadEnd::ReadEnd(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_read)
    : state_(std::make_shared<State>(loop, std::move(pipe), std::move(on_read))) {}

ReadEnd::~ReadEnd() { close(); }

void ReadEnd::read() { state_->read(); }

void ReadEnd::limit_reads(std::size_t bytes) { state_->read_limit = std::min(bytes, kMaxReadBytes); }

std::string ReadEnd::take_available() {
  const std::size_t count = state_->pipe.is_open() ? state_->bytes_in_pipe().value_or(0) : 0;
  return count == 0 ? "" : read_blocking(state_->pipe.native_handle(), count);
}

void ReadEnd::close() {
  boost::system::error_code ignored;
  std::ignore = state_->pipe.close(ignored);
  state_->blocking.reset();
}

}  // namespace plugboard::process
