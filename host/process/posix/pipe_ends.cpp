#include "plugboard/process/pipe_ends.hpp"

#include <array>
#include <cerrno>

#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

// One buffer serves all of a thread's pipes, so an idle plugin costs none.
thread_local std::string spare_buffer;

std::size_t bytes_in_pipe(int fd) {
  int count = 0;
  return ::ioctl(fd, FIONREAD, &count) == 0 ? static_cast<std::size_t>(count) : 0;
}

bool should_try_again() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

struct ReadEnd::State : std::enable_shared_from_this<State> {
  State(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> handler)
      : watch(loop, std::move(pipe), Watch::For::reading, [this] { on_ready(); }), on_read(std::move(handler)) {}

  // The handler of a short message mostly writes one, and a peer on the same core has often answered before that
  // write returns. To read again at once then spares two system calls.
  void on_ready() {
    constexpr int kMostReadsInTurn = 8;
    constexpr ssize_t kShortBytes = 512;
    const auto self = shared_from_this();
    is_reading = true;
    try {
      for (int reads = 1;; ++reads) {
        const ssize_t count = read_once();
        if (!is_wanted || count <= 0 || count >= kShortBytes || reads == kMostReadsInTurn || watch.fd() < 0) break;
      }
    } catch (...) {
      wait_if_wanted();
      throw;
    }
    wait_if_wanted();
  }

  ssize_t read_once() {
    // Taken, since the handler may run another loop that reads too.
    std::string buffer = std::move(spare_buffer);
    if (buffer.empty()) buffer.resize(kMaxReadBytes);
    const ssize_t count = ::read(watch.fd(), buffer.data(), read_limit);
    is_wanted = count < 0 && should_try_again();
    if (!is_wanted) on_read({buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))});
    spare_buffer = std::move(buffer);
    return count;
  }

  void wait_if_wanted() {
    is_reading = false;
    if (is_wanted) watch.arm();
  }

  Watch watch;
  std::function<void(std::string_view)> on_read;
  std::size_t read_limit = kMaxReadBytes;
  bool is_reading = false;
  bool is_wanted = false;  // Another read has been asked for.
};

ReadEnd::ReadEnd(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_read)
    : state_(std::make_shared<State>(loop, std::move(pipe), std::move(on_read))) {}

ReadEnd::~ReadEnd() { close(); }

void ReadEnd::read() {
  state_->is_wanted = true;
  if (!state_->is_reading) state_->watch.arm();
}

void ReadEnd::limit_reads(std::size_t bytes) { state_->read_limit = std::min(bytes, kMaxReadBytes); }

std::string ReadEnd::take_available() {
  std::string rest(bytes_in_pipe(state_->watch.fd()), '\0');
  const ssize_t count = rest.empty() ? 0 : ::read(state_->watch.fd(), rest.data(), rest.size());
  rest.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return rest;
}

void ReadEnd::close() { state_->watch.close(); }

struct WriteEnd::State : Watch {
  using Watch::Watch;
};

WriteEnd::WriteEnd(EventLoop& loop, Descriptor pipe, std::function<void()> on_room)
    : state_(std::make_unique<State>(loop, std::move(pipe), Watch::For::writing, std::move(on_room))) {}

WriteEnd::~WriteEnd() = default;

std::optional<std::size_t> WriteEnd::write(std::span<const std::string_view> parts) {
  std::array<iovec, kMaxParts> vectors;
  for (std::size_t i = 0; i < parts.size(); ++i) vectors[i] = {const_cast<char*>(parts[i].data()), parts[i].size()};
  const ssize_t written = parts.size() == 1 ? ::write(state_->fd(), parts[0].data(), parts[0].size())
                                            : ::writev(state_->fd(), vectors.data(), static_cast<int>(parts.size()));
  if (written >= 0) return static_cast<std::size_t>(written);
  if (!should_try_again()) return std::nullopt;
  state_->arm();
  return 0;
}

std::size_t WriteEnd::unread_bytes() const { return bytes_in_pipe(state_->fd()); }

void WriteEnd::close() { state_->close(); }

bool WriteEnd::is_open() const { return state_->fd() >= 0; }

}  // namespace plugboard::process
