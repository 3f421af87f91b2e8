#include <boost/asio/windows/overlapped_ptr.hpp>

#include "plugboard/process/pipe_ends.hpp"
#include "plugboard/process/windows/blocking_handle.hpp"
#include "plugboard/process/windows/blocking_io.hpp"
#include "plugboard/process/windows/overlapped_pipe.hpp"

namespace plugboard::process {

struct WriteEnd::State {
  class Overlapped;
  class Blocking;

  // As much as a pipe holds on Linux.
  static constexpr std::size_t kMostPendingBytes = 64 * 1024;

  // As many whole parts as fit, or else the start of the first.
  static std::string join(std::span<const std::string_view> parts, std::size_t most_bytes) {
    std::string joined(parts.front().substr(0, most_bytes));
    for (const std::string_view part : parts.subspan(1)) {
      if (joined.size() + part.size() > most_bytes || joined.size() == most_bytes) break;
      joined += part;
    }
    return joined;
  }

  virtual ~State() = default;
  virtual std::optional<std::size_t> write(std::span<const std::string_view> parts) = 0;
  [[nodiscard]] virtual std::size_t unread_bytes() const = 0;
  virtual void close() = 0;

  bool is_open = true;
};

// For a pipe of our own making. Its pending writes, which end in their order, stand in for the pipe's buffer.
class WriteEnd::State::Overlapped final : public State {
 public:
  Overlapped(OverlappedPipe pipe, std::function<void()> on_room)
      : shared_(std::make_shared<Shared>(Shared{std::move(pipe), std::move(on_room)})) {}

  std::optional<std::size_t> write(std::span<const std::string_view> parts) override {
    if (shared_->is_broken) return std::nullopt;
    const auto bytes = std::make_shared<const std::string>(join(parts, kMostPendingBytes - shared_->pending_bytes));
    shared_->wants_room = bytes->empty();
    if (bytes->empty()) return 0;

    const auto on_done = [bytes](Shared& shared, boost::system::error_code error, std::size_t /*written*/) {
      shared.end_write(bytes->size(), !error);
    };
    boost::asio::windows::overlapped_ptr request(shared_->pipe.get_executor(),
                                                 while_alive(std::weak_ptr(shared_), on_done));
    // Asio's own write would tell only later that the reader has gone, and the bytes would then count as sent.
    if (!::WriteFile(shared_->pipe.native_handle(), bytes->data(), bytes->size(), nullptr, request.get()) &&
        ::GetLastError() != ERROR_IO_PENDING) {
      return std::nullopt;
    }
    request.release();
    shared_->pending_bytes += bytes->size();
    return bytes->size();
  }

  [[nodiscard]] std::size_t unread_bytes() const override { return shared_->pending_bytes; }

  void close() override {
    shared_->is_closing = true;
    shared_->close_if_due();
  }

 private:
  struct Shared {
    void end_write(std::size_t bytes, bool was_read) {
      if (was_read) pending_bytes -= bytes;
      if (!was_read) is_broken = true;
      close_if_due();
      if (!is_closing && std::exchange(wants_room, false)) on_room();
    }

    void close_if_due() {
      boost::system::error_code ignored;
      if (is_closing && (pending_bytes == 0 || is_broken)) std::ignore = pipe.close(ignored);
    }

    OverlappedPipe pipe;
    std::function<void()> on_room;
    std::size_t pending_bytes = 0;
    bool wants_room = false;
    bool is_broken = false;
    bool is_closing = false;
  };

  std::shared_ptr<Shared> shared_;
};

// For an inherited stream. A write's last byte is taken only once that write has ended, so a caller with nothing left
// to send may exit, and one whose write has failed hears of it.
class WriteEnd::State::Blocking final : public State {
 public:
  Blocking(EventLoop& loop, Descriptor handle, std::function<void()> on_room)
      : handle_(std::in_place, loop, std::move(handle)), on_room_(std::move(on_room)) {}

  std::optional<std::size_t> write(std::span<const std::string_view> parts) override {
    if (phase_ == Phase::failed) return std::nullopt;
    if (phase_ == Phase::writing) return 0;
    if (std::exchange(phase_, Phase::idle) == Phase::written) return 1;

    std::string bytes = join(parts, kMostPendingBytes);
    const std::size_t count = bytes.size();
    phase_ = Phase::writing;
    handle_->run([bytes = std::move(bytes)](HANDLE handle) { return write_blocking(handle, bytes); },
                 [this](bool has_succeeded) {
                   phase_ = has_succeeded ? Phase::written : Phase::failed;
                   if (is_open) return on_room_();
                   handle_.reset();
                 });
    return count - 1;
  }

  [[nodiscard]] std::size_t unread_bytes() const override { return 0; }

  void close() override {
    if (phase_ != Phase::writing) handle_.reset();
  }

 private:
  enum class Phase { idle, writing, written, failed };

  std::optional<BlockingHandle> handle_;
  std::function<void()> on_room_;
  Phase phase_ = Phase::idle;
};

WriteEnd::WriteEnd(EventLoop& loop, Descriptor pipe, std::function<void()> on_room) {
  if (OverlappedPipe overlapped = try_to_adopt(loop, pipe); overlapped.is_open()) {
    state_ = std::make_unique<State::Overlapped>(std::move(overlapped), std::move(on_room));
  } else {
    state_ = std::make_unique<State::Blocking>(loop, std::move(pipe), std::move(on_room));
  }
}

WriteEnd::~WriteEnd() = default;

std::optional<std::size_t> WriteEnd::write(std::span<const std::string_view> parts) { return state_->write(parts); }

std::size_t WriteEnd::unread_bytes() const { return is_open() ? state_->unread_bytes() : 0; }

void WriteEnd::close() {
  state_->is_open = false;
  state_->close();
}

bool WriteEnd::is_open() const { return state_->is_open; }

}  // namespace plugboard::process
