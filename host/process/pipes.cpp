#include "plugboard/process/pipes.hpp"

#include <array>
#include <cerrno>

#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

// One buffer serves all of a thread's pipes, so an idle plugin costs none.
std::string& read_buffer() {
  thread_local std::string buffer(256 * 1024, '\0');
  return buffer;
}

std::size_t bytes_in_pipe(int fd) {
  int count = 0;
  return ::ioctl(fd, FIONREAD, &count) == 0 ? static_cast<std::size_t>(count) : 0;
}

}  // namespace

Reader::Reader(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_data,
               std::function<void()> on_end)
    : watch_(std::make_shared<Watch>(loop, std::move(pipe), Watch::For::reading, [this] { read(); })),
      on_data_(std::move(on_data)),
      on_end_(std::move(on_end)) {
  watch_->arm();
}

Hold Reader::hold() {
  if (Hold held = hold_.lock()) return held;
  Hold held(this, [weak = std::weak_ptr(watch_)](void*) {
    if (const auto watch = weak.lock()) watch->arm();
  });
  hold_ = held;
  return held;
}

void Reader::read() {
  if (!hold_.expired()) return;
  std::string& buffer = read_buffer();
  const ssize_t count = ::read(watch_->fd(), buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
    close();
    if (on_end_) std::exchange(on_end_, nullptr)();
    return;
  }
  watch_->arm();
  if (count > 0) on_data_({buffer.data(), static_cast<std::size_t>(count)});
}

void Reader::drain() {
  std::string rest(bytes_in_pipe(watch_->fd()), '\0');
  const ssize_t count = rest.empty() ? 0 : ::read(watch_->fd(), rest.data(), rest.size());
  close();
  if (count > 0) on_data_({rest.data(), static_cast<std::size_t>(count)});
}

Writer::Writer(EventLoop& loop, Descriptor pipe, std::function<void()> on_broken)
    : loop_(loop),
      watch_(loop, std::move(pipe), Watch::For::writing, [this] { flush(); }),
      on_broken_(std::move(on_broken)) {}

Outbox::Ticket Writer::push(std::string message) {
  if (!is_open()) return kNeverSent;
  queued_bytes_ += message.size();
  queue_.push_back(std::move(message));
  if (!corked_) schedule_flush();
  return front_ticket_ + queue_.size() - 1;
}

bool Writer::withdraw(Ticket ticket) {
  if (ticket == kNeverSent) return true;
  if (ticket < front_ticket_ || (ticket == front_ticket_ && front_sent_ > 0)) return false;
  queued_bytes_ -= std::string(std::move(queue_[ticket - front_ticket_])).size();
  queue_[ticket - front_ticket_].clear();
  return true;
}

void Writer::uncork() {
  corked_ = false;
  if (!flush_due_ && !queue_.empty()) flush();
}

void Writer::when_drained(std::function<void()> on_drained) {
  on_drained_ = std::move(on_drained);
  schedule_flush();
}

void Writer::finish() {
  finishing_ = true;
  schedule_flush();
}

std::size_t Writer::unread_bytes() const { return bytes_in_pipe(watch_.fd()); }

void Writer::schedule_flush() {
  if (std::exchange(flush_due_, true)) return;
  post(loop_, [weak = std::weak_ptr(alive_)] {
    if (const auto self = weak.lock()) (*self)->flush();
  });
}

void Writer::flush() {
  flush_due_ = false;
  while (!queue_.empty() && watch_.fd() >= 0) {
    if (write_some()) continue;
    if (errno == EAGAIN || errno == EINTR) {
      flush_due_ = true;
      return watch_.arm();
    }
    close();
    if (on_broken_) on_broken_();
  }
  if (finishing_) close();
  if (on_drained_) std::exchange(on_drained_, nullptr)();
}

bool Writer::write_some() {
  std::array<iovec, 256> parts;
  std::size_t count = 0;
  for (auto message = queue_.begin(); message != queue_.end() && count < parts.size(); ++message) {
    const std::size_t sent = count == 0 ? front_sent_ : 0;
    parts[count++] = {message->data() + sent, message->size() - sent};
  }
  const ssize_t written = count == 1 ? ::write(watch_.fd(), parts[0].iov_base, parts[0].iov_len)
                                     : ::writev(watch_.fd(), parts.data(), static_cast<int>(count));
  if (written >= 0) consume(static_cast<std::size_t>(written));
  return written >= 0;
}

void Writer::consume(std::size_t bytes) {
  queued_bytes_ -= bytes;
  front_sent_ += bytes;
  while (!queue_.empty() && front_sent_ >= queue_.front().size()) {
    front_sent_ -= queue_.front().size();
    queue_.pop_front();
    ++front_ticket_;
  }
}

}  // namespace plugboard::process
