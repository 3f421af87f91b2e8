#pragma once

#include <condition_variable>
#include <mutex>

namespace plugboard::test {

// In place of std::latch, which loses wake-ups in MinGW's g++ 12.
class Latch {
 public:
  explicit Latch(int count) : left_(count) {}

  void count_down() {
    const std::lock_guard lock(mutex_);
    --left_;
    changed_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return left_ <= 0; });
  }

  void arrive_and_wait() {
    count_down();
    wait();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int left_;
};

}  // namespace plugboard::test
