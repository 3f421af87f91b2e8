#include "plugboard/mocks/streams.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace plugboard::mocks {
namespace {

constexpr std::size_t kFlushAtBytes = 32 * 1024;

// Closes the pipe, but keeps its number taken.
void replace_with_null(int fd) {
  const process::Descriptor null(::open("/dev/null", O_RDWR | O_CLOEXEC));
  ::dup2(null.get(), fd);
}

void wait_until_output_is_taken() {
  pollfd reader_gone{STDOUT_FILENO, 0, 0};
  const timespec pause{0, 50'000};
  for (int unread = 0;
       ::lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0 && ::ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && unread > 0;) {
    if (::ppoll(&reader_gone, 1, &pause, nullptr) > 0) return;
  }
}

}  // namespace

void die_of(int signal) {
  const rlimit no_core_file{};
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  ::_exit(128 + signal);
}

std::string_view Streams::read(std::optional<Clock::time_point> until) {
  flush();
  const bool can_read = reading_ && !input_ended_;
  if (until || !can_read) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until.value_or(Clock::now()) - Clock::now()).count();
    pollfd input{can_read ? STDIN_FILENO : -1, POLLIN, 0};
    if (::poll(&input, 1, until ? static_cast<int>(std::clamp<std::int64_t>(left, 0, 3'600'000)) : -1) <= 0) return {};
  }
  const ssize_t count = ::read(STDIN_FILENO, input_.data(), input_.size());
  input_ended_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
  return {input_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

void Streams::close_input() {
  stop_reading();
  replace_with_null(STDIN_FILENO);
}

void Streams::write(std::string_view bytes) {
  output_ += bytes;
  if (output_.size() >= kFlushAtBytes) flush();
}

void Streams::write_in_pieces(std::string_view bytes, std::size_t piece_size) {
  for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
    write(bytes.substr(at, piece_size));
    flush();
    wait_until_output_is_taken();
  }
}

void Streams::flush() {
  if (flushing_) finish();
}

void Streams::finish() {
  process::write_all(STDOUT_FILENO, output_);
  output_.clear();
}

void Streams::close_output() {
  finish();
  replace_with_null(STDOUT_FILENO);
}

void Streams::log(std::string_view bytes) { process::write_all(STDERR_FILENO, bytes); }

}  // namespace plugboard::mocks
