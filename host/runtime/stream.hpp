#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/rpc/event_log.hpp"
#include "plugboard/rpc/result.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

// Why a stream ends early if its reader falls behind and stays there.
Failure reader_too_slow(StreamLimits limits);

// One reader's place in a log of events, which that reader owns. Dropping it tells the producer to stop.
template <typename Event>
class Stream {
 public:
  using Log = rpc::EventLog<Event>;
  // Each may be empty.
  struct Producer {
    std::function<process::Hold()> hold;        // Pauses the plugin's output.
    std::function<Event(Failure)> error;        // Makes the last event of a stream that is cut off.
    std::function<void()> on_reader_gone = {};  // It was dropped or cut off before its end.
  };

  // `first` is for this reader alone.
  Stream(EventLoop& loop, StreamLimits limits, Producer producer, std::shared_ptr<Log> log = std::make_shared<Log>(),
         std::optional<Event> first = std::nullopt)
      : loop_(loop), limits_(limits), producer_(std::move(producer)), first_(std::move(first)), stall_timer_(loop) {
    follow(std::move(log));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { report_reader_gone(); }

  // Nothing if there is none for now.
  std::optional<Event> next() {
    if (first_) return std::exchange(first_, std::nullopt);
    std::optional<Event> event = cursor_->next();
    // Resuming a little below the limit means that a mere trickle does not count as reading.
    if (behind_ && cursor_->unread_bytes() <= limits_.max_bytes - limits_.max_bytes / 16) release();
    return event;
  }
  // How many events were dropped just before the one that `next` will give. Each gap is told once.
  std::uint64_t take_gap() { return first_ ? 0 : cursor_->take_gap(); }
  // Every event has been taken, and no more will come.
  [[nodiscard]] bool finished() const { return cursor_->log().has_ended() && !has_unread(); }
  // Calls back once, on a later turn of the loop, when there is an event to take or the stream has ended.
  void when_ready(std::function<void()> on_ready) {
    on_ready_ = std::move(on_ready);
    if (cursor_->log().has_ended() || has_unread()) wake();
  }

  // The producer's side.
  void push(Event event, std::size_t payload_bytes) { cursor_->log().append(std::move(event), payload_bytes); }
  void end() { cursor_->log().end(); }

 private:
  [[nodiscard]] bool has_unread() const { return first_ || cursor_->unread_bytes() > 0; }
  void follow(std::shared_ptr<Log> log) {
    cursor_ = std::make_unique<typename Log::Cursor>(std::move(log), [this] { on_change(); });
  }
  void on_change() {
    if (cursor_->log().has_ended()) {
      release();
    } else if (cursor_->unread_bytes() > limits_.max_bytes && !std::exchange(behind_, true)) {
      if (producer_.hold) hold_ = producer_.hold();
      stall_timer_.start(limits_.patience, [this] { cut_off(); });
    }
    wake();
  }
  void wake() {
    if (on_ready_) process::post(loop_, std::exchange(on_ready_, nullptr));
  }
  void release() {
    behind_ = false;
    hold_ = nullptr;
    stall_timer_.cancel();
  }
  // What it has not read moves to a log of its own, so that the shared one need not keep all that follows.
  void cut_off() {
    report_reader_gone();
    const auto shared = std::move(cursor_);
    follow(std::make_shared<Log>());
    while (shared->unread_bytes() > 0) {
      cursor_->log().skip(shared->take_gap());
      push(*shared->next(), 0);
    }
    if (producer_.error) push(producer_.error(reader_too_slow(limits_)), 0);
    end();
  }
  void report_reader_gone() {
    if (!cursor_->log().has_ended() && producer_.on_reader_gone)
      process::post(loop_, std::exchange(producer_.on_reader_gone, nullptr));
  }

  EventLoop& loop_;
  StreamLimits limits_;
  Producer producer_;
  std::optional<Event> first_;
  process::Hold hold_;
  process::Timer stall_timer_;
  std::function<void()> on_ready_;
  bool behind_ = false;
  std::unique_ptr<typename Log::Cursor> cursor_;
};

}  // namespace plugboard::runtime
