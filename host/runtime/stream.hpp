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
// And if the host has no room for what it has not taken.
Failure no_room_for_stream(const process::MemoryBudget& budget);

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
      : loop_(loop),
        limits_(limits),
        budget_(process::MemoryBudget::of(loop)),
        producer_(std::move(producer)),
        first_(std::move(first)),
        stall_timer_(loop) {
    follow(std::move(log));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { report_reader_gone(); }

  // Nothing if there is none for now.
  std::optional<Event> next() {
    if (first_) return std::exchange(first_, std::nullopt);
    cut_off_unless_next_fits();
    std::optional<Event> event = cursor_->next();
    if (is_behind_ && !is_too_far_behind(almost(limits_.max_bytes), almost(kSmallBytes))) release();
    return event;
  }
  // How many events were dropped just before the one that `next` will give. Each gap is told once.
  std::uint64_t take_gap() {
    if (first_) return 0;
    cut_off_unless_next_fits();
    return cursor_->take_gap();
  }
  // Every event has been taken, and no more will come.
  [[nodiscard]] bool finished() const { return cursor_->log().has_ended() && !has_unread(); }
  // Calls back once, on a later turn of the loop, when there is an event to take or the stream has ended.
  void when_ready(std::function<void()> on_ready) {
    on_ready_ = std::move(on_ready);
    if (cursor_->log().has_ended() || has_unread()) wake();
  }

  // How far it has got. It only grows.
  [[nodiscard]] std::uint64_t position() const { return cursor_->number(); }
  // Where it will be once it has taken all that has come by now.
  [[nodiscard]] std::uint64_t end_position() const { return cursor_->log().next_number(); }
  // Goes on, after the first event, where another stream of its log had got to.
  void resume_at(std::uint64_t position) { cursor_->move_to(position); }

  // The producer's side.
  void push(Event event, std::size_t payload_bytes) { cursor_->log().append(std::move(event), payload_bytes); }
  void end() { cursor_->log().end(); }

 private:
  static constexpr std::size_t kSmallBytes = process::MemoryBudget::kSmallBytes;

  // Resuming a little below a limit means that a mere trickle does not count as reading.
  static std::size_t almost(std::size_t limit) { return limit - limit / 16; }
  [[nodiscard]] bool is_too_far_behind(std::size_t limit, std::size_t limit_if_memory_is_short) const {
    return cursor_->unread_bytes() > (budget_->is_short() ? std::min(limit, limit_if_memory_is_short) : limit);
  }
  [[nodiscard]] bool is_over_budget() const { return budget_->used() > budget_->limit(); }
  [[nodiscard]] bool has_unread() const { return first_ || cursor_->unread_bytes() > 0; }
  void follow(std::shared_ptr<Log> log) {
    log->count_against(budget_);
    cursor_ = std::make_unique<typename Log::Cursor>(std::move(log), [this] { on_change(); });
  }
  void on_change() {
    if (cursor_->log().has_ended()) {
      release();
    } else if (is_too_far_behind(limits_.max_bytes, kSmallBytes) && !is_behind_) {
      is_behind_ = true;
      if (producer_.hold) hold_ = producer_.hold();
      stall_timer_.start(is_over_budget() ? Duration::zero() : limits_.patience, [this] { on_stall_timeout(); });
    }
    wake();
  }
  void wake() {
    if (on_ready_) process::post(loop_, std::exchange(on_ready_, nullptr));
  }
  void release() {
    is_behind_ = false;
    hold_ = nullptr;
    stall_timer_.cancel();
  }
  void on_stall_timeout() {
    if (cursor_->unread_bytes() > almost(limits_.max_bytes)) return cut_off(reader_too_slow(limits_));
    if (budget_->is_short()) return cut_off(no_room_for_stream(*budget_));
    release();
  }
  // The only reader of a log takes an event over, while one of several gets a copy.
  void cut_off_unless_next_fits() {
    const std::size_t bytes = cursor_->next_bytes();
    if (bytes <= kSmallBytes) return;
    const bool fits = cursor_->log().has_several_readers() ? budget_->has_room_for(bytes) : !is_over_budget();
    if (!fits) cut_off(no_room_for_stream(*budget_));
  }
  // What it has not read moves to a log of its own, so that the shared one need not keep all that follows. Unless
  // memory is plentiful, it becomes a gap.
  void cut_off(Failure why) {
    report_reader_gone();
    const auto shared = std::move(cursor_);
    const auto own = std::make_shared<Log>(shared->number());
    cursor_ = std::make_unique<typename Log::Cursor>(own, [] {});
    own->count_against(budget_);
    const bool is_memory_plentiful = budget_->used() + shared->unread_bytes() <= budget_->limit() / 4;
    if (!is_memory_plentiful) own->skip(shared->drop_unread());
    while (shared->unread_bytes() > 0) {
      own->skip(shared->take_gap());
      const std::size_t bytes = shared->next_bytes();
      own->append(*shared->next(), bytes - sizeof(Event));
    }
    if (producer_.error) own->append(producer_.error(std::move(why)), 0);
    own->end();
    release();
    wake();
  }
  void report_reader_gone() {
    if (!cursor_->log().has_ended() && producer_.on_reader_gone)
      process::post(loop_, std::exchange(producer_.on_reader_gone, nullptr));
  }

  EventLoop& loop_;
  StreamLimits limits_;
  std::shared_ptr<process::MemoryBudget> budget_;
  Producer producer_;
  std::optional<Event> first_;
  process::Hold hold_;
  process::Timer stall_timer_;
  std::function<void()> on_ready_;
  bool is_behind_ = false;
  std::unique_ptr<typename Log::Cursor> cursor_;
};

}  // namespace plugboard::runtime
