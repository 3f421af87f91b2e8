#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/process/descriptor.hpp"
#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// No further read is begun for as long as one of these exists.
using Hold = std::shared_ptr<void>;

// Reads a pipe to its end, little in each turn of the loop, so that a flood cannot starve the others.
class Reader {
 public:
  // The bytes are valid only during the call.
  Reader(EventLoop& loop, Descriptor pipe, std::function<void(std::string_view)> on_data, std::function<void()> on_end);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  [[nodiscard]] Hold hold();
  // From now on it reads only as much at a time as `on_data` can handle in a small share of a turn. The pieces then
  // no longer show how the bytes were written.
  void share_the_loop();
  // Delivers what the pipe holds now. `on_data` must not destroy the reader meanwhile.
  void catch_up();
  // Delivers what the pipe holds now, and closes it without calling `on_end`. For use once the writer has exited,
  // when a descendant may keep the pipe open for ever. `on_data` must not destroy the reader meanwhile.
  void drain();
  void close();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// A queue of whole messages on their way to a peer.
class Outbox {
 public:
  using Ticket = std::uint64_t;
  // For a message that came when nothing more could be sent.
  static constexpr Ticket kNeverSent = UINT64_MAX;

  virtual ~Outbox() = default;
  virtual Ticket push(std::string message) = 0;
  // True if no write of the message has begun, and now none will.
  virtual bool withdraw(Ticket ticket) = 0;
  [[nodiscard]] virtual std::size_t queued_bytes() const = 0;
  // Between these two, messages only gather. They then leave in one write, with no turn of the loop between.
  virtual void cork() {}
  virtual void uncork() {}
  // Keeps the place of a message of about `bytes` that is not ready. Later ones wait until it is filled or withdrawn.
  // Nothing if this outbox cannot do that.
  virtual std::optional<Ticket> reserve(std::size_t /*bytes*/) { return std::nullopt; }
  // Does nothing to a place that has been withdrawn.
  virtual void fill(Ticket /*place*/, std::string&& /*message*/) {}
};

// The one writer of a pipe. It never blocks, and messages pushed in one turn of the loop leave in one write. What
// waits counts against the loop's MemoryBudget.
class Writer final : public Outbox {
 public:
  // `on_broken` says that the reader has gone. It must not destroy the writer.
  Writer(EventLoop& loop, Descriptor pipe, std::function<void()> on_broken);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() override;

  Ticket push(std::string message) override;
  bool withdraw(Ticket ticket) override;
  [[nodiscard]] std::size_t queued_bytes() const override;
  void cork() override;
  void uncork() override;
  std::optional<Ticket> reserve(std::size_t bytes) override;
  void fill(Ticket place, std::string&& message) override;

  // Sees the bytes of each write.
  void observe(std::function<void(std::string_view)> on_written);
  // Calls back once, when the queue is next empty or can no longer be sent. Replaces any earlier request.
  void when_drained(std::function<void()> on_drained);
  // Closes the pipe after what is queued has been written. Later messages are never sent.
  void finish();
  // Closes the pipe now.
  void close();
  [[nodiscard]] bool is_open() const;
  // Bytes in the pipe that its reader has not taken yet.
  [[nodiscard]] std::size_t unread_bytes() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace plugboard::process
