#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// The total of the bytes that wait in a loop's buffers and queues, and its limit. Only for that loop's thread.
class MemoryBudget {
 public:
  // The last eighth of the limit is kept for things up to this size, so that large ones cannot shut them out.
  static constexpr std::size_t kSmallBytes = 64 * 1024;

  // Each loop has one, which starts with no limit.
  static std::shared_ptr<MemoryBudget> of(EventLoop& loop);

  void set_limit(std::size_t bytes) { limit_ = bytes; }
  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] std::size_t limit_for_large() const { return limit_ - limit_ / 8; }
  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] bool has_room_for(std::size_t bytes) const { return has_room_to_grow(0, bytes); }
  [[nodiscard]] bool has_room_to_grow(std::size_t from, std::size_t to) const {
    return to <= from || used_ + (to - from) <= (to > kSmallBytes ? limit_for_large() : limit_);
  }
  // Only small things still fit.
  [[nodiscard]] bool is_short() const { return used_ > limit_for_large(); }

  // The right to go on past the limit, or null while another has it. Without it, several things that are each half
  // done could fill the budget, and none could finish.
  [[nodiscard]] std::shared_ptr<void> take_overdraft();
  // Calls back each time that some megabytes have been given back. It runs inside destructors.
  void when_much_is_freed(std::function<void()> on_freed) { on_freed_ = std::move(on_freed); }

 private:
  friend class Claim;
  static constexpr std::size_t kMuchBytes = 4 * 1024 * 1024;

  void change(std::size_t from, std::size_t to) {
    used_ = used_ - from + to;
    if (used_ > peak_) peak_ = used_;
    if (peak_ - used_ >= kMuchBytes) report_freed();
  }
  void report_freed() noexcept;

  std::size_t limit_ = SIZE_MAX;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;  // Since the last report.
  std::weak_ptr<void> overdraft_;
  std::function<void()> on_freed_;
};

// Bytes that count against a budget for as long as this lives.
class Claim {
 public:
  // Against none.
  Claim() = default;
  explicit Claim(std::shared_ptr<MemoryBudget> budget, std::size_t bytes = 0) : budget_(std::move(budget)) {
    set(bytes);
  }
  Claim(Claim&& other) noexcept : budget_(std::move(other.budget_)), bytes_(std::exchange(other.bytes_, 0)) {}
  Claim& operator=(Claim other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Claim() { set(0); }

  // Whether there is room or not.
  void set(std::size_t bytes) {
    const std::size_t before = std::exchange(bytes_, bytes);
    if (budget_) budget_->change(before, bytes);
  }
  [[nodiscard]] bool try_set(std::size_t bytes) {
    const bool fits = !budget_ || budget_->has_room_to_grow(bytes_, bytes);
    if (fits) set(bytes);
    return fits;
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  std::size_t bytes_ = 0;
};

}  // namespace plugboard::process
