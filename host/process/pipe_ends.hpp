#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "plugboard/process/event_loop.hpp"

// What Reader and Writer need of the system. Nothing here blocks, and nothing shows whether the system reports
// readiness or completion.
namespace plugboard::process {

class ReadEnd {
 public:
  // `on_read` gets no bytes at the end of the stream. It may destroy this object.
  ReadEnd(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_read);
  ~ReadEnd();

  // Asks for one call of `on_read`. Asking again before that makes no difference.
  void read();
  // For the reads from now on.
  void limit_reads(std::size_t bytes);
  // What the pipe holds now.
  std::string take_available();
  void close();

  static constexpr std::size_t kMaxReadBytes = 256 * 1024;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

class WriteEnd {
 public:
  WriteEnd(EventLoop& loop, Descriptor pipe, std::function<void()> on_room);
  ~WriteEnd();

  // How many bytes it has taken, which count as sent although their write may still be pending. After 0, `on_room`
  // says when to try again. Nothing if the reader has gone.
  std::optional<std::size_t> write(std::span<const std::string_view> parts);
  // Bytes that were taken, and that the pipe's reader has not read yet.
  [[nodiscard]] std::size_t unread_bytes() const;
  // After any write that is pending.
  void close();
  [[nodiscard]] bool is_open() const;

  static constexpr std::size_t kMaxParts = 256;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace plugboard::process
