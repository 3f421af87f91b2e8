#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "plugboard/process/descriptor.hpp"
#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// Reading stays paused for as long as one of these exists.
using Hold = std::shared_ptr<void>;

// Reads a pipe to its end, one read per turn of the loop, so that a flood cannot starve the others.
class Reader {
 public:
  // The bytes are valid only during the call.
  Reader(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_data, std::function<void()> on_end);

  [[nodiscard]] Hold hold();
  // Delivers what the pipe holds now, and closes it without calling `on_end`. For use once the writer has exited,
  // when a descendant may keep the pipe open for ever. `on_data` must not destroy the reader meanwhile.
  void drain();
  void close() { watch_->close(); }

 private:
  void read();

  std::shared_ptr<Watch> watch_;
  std::weak_ptr<void> hold_;
  std::function<void(std::string_view)> on_data_;
  std::function<void()> on_end_;
};

// A queue of whole messages on their way to a peer.
class Outbox {
 public:
  using Ticket = std::uint64_t;
  // For a message that came when nothing more could be sent.
  static constexpr Ticket kNeverSent = UINT64_MAX;

  virtual ~Outbox() = default;
  virtual Ticket push(std::string message) = 0;
  // True if no byte of the message has left, and now none will.
  virtual bool withdraw(Ticket ticket) = 0;
  [[nodiscard]] virtual std::size_t queued_bytes() const = 0;
  // Between these two, messages only gather. They then leave in one write, with no turn of the loop between.
  virtual void cork() {}
  virtual void uncork() {}
};

// The one writer of a pipe. It never blocks, and messages pushed in one turn of the loop leave in one write.
class Writer final : public Outbox {
 public:
  // `on_broken` says that the reader has gone. It must not destroy the writer.
  Writer(EventLoop& loop, Descriptor pipe, std::function<void()> on_broken);

  Ticket push(std::string message) override;
  bool withdraw(Ticket ticket) override;
  [[nodiscard]] std::size_t queued_bytes() const override { return queued_bytes_; }
  void cork() override { corked_ = true; }
  void uncork() override;

  // Calls back once, when the queue is next empty or can no longer be sent. Replaces any earlier request.
  void when_drained(std::function<void()> on_drained);
  // Closes the pipe after what is queued has been written. Later messages are never sent.
  void finish();
  // Closes the pipe now.
  void close() { watch_.close(); }
  [[nodiscard]] bool is_open() const { return watch_.fd() >= 0 && !finishing_; }
  // Bytes in the pipe that its reader has not taken yet.
  [[nodiscard]] std::size_t unread_bytes() const;

 private:
  void schedule_flush();
  void flush();
  bool write_some();
  void consume(std::size_t bytes);

  EventLoop& loop_;
  Watch watch_;
  std::function<void()> on_broken_;
  std::function<void()> on_drained_;
  std::shared_ptr<Writer*> alive_ = std::make_shared<Writer*>(this);
  std::deque<std::string> queue_;  // A withdrawn message stays as an empty one, so that tickets remain positions.
  Ticket front_ticket_ = 0;
  std::size_t front_sent_ = 0;
  std::size_t queued_bytes_ = 0;
  bool flush_due_ = false;  // A flush is posted, or waits for room in the pipe.
  bool corked_ = false;
  bool finishing_ = false;
};

}  // namespace plugboard::process
