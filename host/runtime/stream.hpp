#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/rpc/result.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

// Why a stream ends early if its reader falls behind and stays there.
Failure reader_too_slow(StreamLimits limits);

// A bounded queue of events from a plugin to one reader, who owns it. Dropping it tells the producer to stop.
template <typename Event>
class Stream {
 public:
  struct Producer {
    std::function<process::Hold()> hold;        // Pauses the plugin's output.
    std::function<Event(Failure)> error;        // Makes the last event of a stream that is cut off.
    std::function<void()> on_reader_gone = {};  // It was dropped or cut off before its end.
  };

  Stream(EventLoop& loop, StreamLimits limits, Producer producer)
      : loop_(loop), limits_(limits), producer_(std::move(producer)), stall_timer_(loop) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { report_reader_gone(); }

  // Nothing if the queue is empty for now.
  std::optional<Event> next() {
    if (queue_.empty()) return std::nullopt;
    auto [event, bytes] = std::move(queue_.front());
    queue_.pop_front();
    queued_bytes_ -= bytes;
    // Resuming a little below the limit means that a mere trickle does not count as reading.
    if (behind_ && queued_bytes_ <= limits_.max_bytes - limits_.max_bytes / 16) release();
    return std::move(event);
  }
  // Every event has been taken, and no more will come.
  [[nodiscard]] bool finished() const { return ended_ && queue_.empty(); }
  // Calls back once, on a later turn of the loop, when there is an event to take or the stream has ended.
  void when_ready(std::function<void()> on_ready) {
    on_ready_ = std::move(on_ready);
    if (ended_ || !queue_.empty()) wake();
  }

  // The producer's side.
  void push(Event event, std::size_t payload_bytes) {
    if (ended_) return;
    queue_.emplace_back(std::move(event), payload_bytes + sizeof(Event));
    queued_bytes_ += queue_.back().second;
    if (queued_bytes_ > limits_.max_bytes && !std::exchange(behind_, true)) {
      hold_ = producer_.hold();
      stall_timer_.start(limits_.patience, [this] { cut_off(); });
    }
    wake();
  }
  void end() {
    ended_ = true;
    release();
    wake();
  }

 private:
  void wake() {
    if (on_ready_) process::post(loop_, std::exchange(on_ready_, nullptr));
  }
  void release() {
    behind_ = false;
    hold_ = nullptr;
    stall_timer_.cancel();
  }
  void cut_off() {
    push(producer_.error(reader_too_slow(limits_)), 0);
    report_reader_gone();
    end();
  }
  void report_reader_gone() {
    if (!ended_ && producer_.on_reader_gone) process::post(loop_, std::exchange(producer_.on_reader_gone, nullptr));
  }

  EventLoop& loop_;
  StreamLimits limits_;
  Producer producer_;
  std::deque<std::pair<Event, std::size_t>> queue_;
  std::size_t queued_bytes_ = 0;
  process::Hold hold_;
  process::Timer stall_timer_;
  std::function<void()> on_ready_;
  bool behind_ = false;
  bool ended_ = false;
};

}  // namespace plugboard::runtime
