#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "plugboard/process/memory_budget.hpp"

namespace plugboard::rpc {

// Numbered events, which any number of readers follow with cursors. One is kept until all have passed it, so
// whoever makes a cursor must bound how far that falls behind. While there is no reader, the latest are kept for the
// next.
template <typename Event>
class EventLog {
 public:
  static constexpr std::size_t kMaxUnheardBytes = 64 * 1024;

  explicit EventLog(std::uint64_t first_number = 0) : next_number_(first_number), heard_(first_number) {}

  class Cursor {
   public:
    // `on_change` comes inside `append`, `skip` and `end`.
    Cursor(std::shared_ptr<EventLog> log, std::function<void()> on_change)
        : log_(std::move(log)), on_change_(std::move(on_change)) {
      const bool is_first = !log_->has_readers();
      index_ = is_first ? log_->passed_index_ : log_->end_index();
      number_ = is_first ? log_->heard_ : log_->next_number_;
      unread_bytes_ = is_first ? log_->unpassed_bytes() : 0;
      log_->cursors_.push_back(this);
    }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    ~Cursor() {
      log_->heard_ = std::max(log_->heard_, number_);
      std::erase(log_->cursors_, this);
      log_->drop_passed();
    }

    std::optional<Event> next() {
      if (index_ == log_->end_index()) return std::nullopt;
      Entry& entry = log_->at(index_++);
      number_ = entry.number + 1;
      unread_bytes_ -= entry.bytes;
      std::optional<Event> event;
      if (log_->cursors_.size() == 1 && entry.bytes > log_->max_history_bytes_) {
        event = std::move(entry.event);
      } else {
        event = entry.event;
      }
      log_->drop_passed();
      return event;
    }
    // Moves past the events that were dropped before the next one, and says how many they are.
    std::uint64_t take_gap() {
      const std::uint64_t upcoming = index_ == log_->end_index() ? log_->next_number_ : log_->at(index_).number;
      return upcoming - std::exchange(number_, upcoming);
    }
    // Moves past all that is there, and says how many events that drops, with any gaps among them.
    std::uint64_t drop_unread() {
      index_ = log_->end_index();
      unread_bytes_ = 0;
      log_->drop_passed();
      return take_gap();
    }
    // Goes on from the event with this number, or after a gap from the next that is still kept.
    void move_to(std::uint64_t number) {
      number_ = number;
      unread_bytes_ = 0;
      index_ = log_->end_index();
      while (index_ > log_->front_index_ && log_->at(index_ - 1).number >= number) {
        --index_;
        unread_bytes_ += log_->at(index_).bytes;
      }
    }
    // That of the first event that it has not passed.
    [[nodiscard]] std::uint64_t number() const { return number_; }
    // Of the event that `next` will give.
    [[nodiscard]] std::size_t next_bytes() const { return index_ == log_->end_index() ? 0 : log_->at(index_).bytes; }
    [[nodiscard]] std::size_t unread_bytes() const { return unread_bytes_; }
    [[nodiscard]] EventLog& log() const { return *log_; }

   private:
    friend class EventLog;

    std::shared_ptr<EventLog> log_;
    std::function<void()> on_change_;
    std::uint64_t index_;  // Counts only the events that were kept.
    std::uint64_t number_;
    std::size_t unread_bytes_;
  };

  void append(Event event, std::size_t payload_bytes) {
    const std::size_t bytes = sizeof event + payload_bytes;
    if (ended_ && has_readers()) return;
    // It would only push out all the others.
    if (!has_readers() && bytes > kMaxUnheardBytes) return skip(1);
    entries_.push_back({std::move(event), next_number_++, bytes});
    kept_.set(kept_.bytes() + bytes);
    for (Cursor* cursor : cursors_) cursor->unread_bytes_ += bytes;
    while (!has_readers() && unpassed_bytes() > kMaxUnheardBytes) drop_front();
    tell_readers();
  }
  // For events that were dropped before they got here.
  void skip(std::uint64_t count) {
    next_number_ += count;
    tell_readers();
  }
  void end() {
    ended_ = true;
    tell_readers();
  }
  void reopen() { ended_ = false; }
  // From now on the latest events that all have passed are kept too, for a reader that has lost them on their way.
  void keep_history() { max_history_bytes_ = kMaxUnheardBytes; }
  void count_against(std::shared_ptr<process::MemoryBudget> budget) {
    kept_ = process::Claim(std::move(budget), kept_.bytes());
  }

  [[nodiscard]] std::uint64_t next_number() const { return next_number_; }
  [[nodiscard]] bool has_ended() const { return ended_; }
  [[nodiscard]] bool has_readers() const { return !cursors_.empty(); }
  [[nodiscard]] bool has_several_readers() const { return cursors_.size() > 1; }

 private:
  struct Entry {
    Event event;
    std::uint64_t number;
    std::size_t bytes;
  };

  [[nodiscard]] std::uint64_t end_index() const { return front_index_ + entries_.size(); }
  Entry& at(std::uint64_t index) { return entries_[index - front_index_]; }
  [[nodiscard]] std::size_t unpassed_bytes() const { return kept_.bytes() - history_bytes_; }
  void drop_front() {
    if (front_index_ < passed_index_) history_bytes_ -= entries_.front().bytes;
    kept_.set(kept_.bytes() - entries_.front().bytes);
    entries_.pop_front();
    ++front_index_;
    passed_index_ = std::max(passed_index_, front_index_);
  }
  void drop_passed() {
    std::uint64_t slowest = end_index();
    for (const Cursor* cursor : cursors_) slowest = std::min(slowest, cursor->index_);
    while (passed_index_ < slowest) history_bytes_ += at(passed_index_++).bytes;
    while (front_index_ < slowest && history_bytes_ > max_history_bytes_) drop_front();
  }
  // From the last to the first, so that a reader which leaves meanwhile makes no other miss its turn.
  void tell_readers() {
    for (std::size_t i = cursors_.size(); i-- > 0;) {
      if (i < cursors_.size()) cursors_[i]->on_change_();
    }
  }

  std::deque<Entry> entries_;
  std::vector<Cursor*> cursors_;
  std::uint64_t front_index_ = 0;
  std::uint64_t passed_index_ = 0;  // The entries before it are the history.
  std::size_t history_bytes_ = 0;
  std::size_t max_history_bytes_ = 0;
  std::uint64_t next_number_;
  std::uint64_t heard_;  // The furthest that a reader had got when it left.
  process::Claim kept_;
  bool ended_ = false;
};

}  // namespace plugboard::rpc
