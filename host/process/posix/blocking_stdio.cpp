#include "plugboard/process/blocking_stdio.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace plugboard::process {

std::optional<std::size_t> read_stdin(std::span<char> buffer, std::optional<Duration> limit) {
  constexpr std::int64_t kLongestPollMilliseconds = 3'600'000;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (limit) {
    const std::int64_t left = std::chrono::ceil<std::chrono::milliseconds>(*limit).count();
    const auto milliseconds = static_cast<int>(std::clamp<std::int64_t>(left, 0, kLongestPollMilliseconds));
    if (::poll(&input, 1, milliseconds) <= 0) return 0;
  }
  const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count > 0) return static_cast<std::size_t>(count);
  if (count == 0 || (errno != EINTR && errno != EAGAIN)) return std::nullopt;
  if (errno == EAGAIN && !limit) ::poll(&input, 1, -1);
  return 0;
}

void wait_until_stdout_is_read() {
  if (::lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0) return;
  pollfd reader_gone{STDOUT_FILENO, 0, 0};
  const timespec pause{0, 50'000};
  for (int unread = 0; ::ioctl(STDOUT_FILENO, FIONREAD, &unread) == 0 && unread > 0;) {
    if (::ppoll(&reader_gone, 1, &pause, nullptr) > 0) return;
  }
}

void close_stream(StandardStream stream) {
  const Descriptor null(::open("/dev/null", O_RDWR | O_CLOEXEC));
  ::dup2(null.get(), static_cast<int>(stream));
}

}  // namespace plugboard::process
