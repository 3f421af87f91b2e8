#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace plugboard::sdk {

// Runs tasks that may block, so none waits for another to end. A thread is started only when all the others are in a
// task, and is then kept. The owner limits their number by limiting its tasks.
class ThreadPool {
 public:
  // `post` is called on any thread, and has its argument run later on the owner's.
  explicit ThreadPool(std::function<void(std::function<void()>)> post) : post_(std::move(post)) {}
  // Waits for the tasks that have begun.
  ~ThreadPool();

  // `work` must not throw. `on_done` runs on the owner's thread, with an error if no thread could be started.
  void run(std::function<void()> work, std::function<void(std::error_code)> on_done);

 private:
  struct Task {
    std::function<void()> work;
    std::function<void(std::error_code)> on_done;
    std::error_code error = {};
  };

  void wake_a_thread(std::unique_lock<std::mutex>& lock);
  void take_tasks();
  void report_finished();

  std::function<void(std::function<void()>)> post_;
  bool is_start_posted_ = false;
  std::mutex mutex_;  // For all below.
  std::condition_variable wake_;
  std::deque<Task> queued_;
  std::vector<Task> finished_;
  std::vector<std::thread> threads_;
  std::size_t busy_threads_ = 0;
  bool is_waking_ = false;  // A thread is on its way to the queue.
  bool is_stopping_ = false;
};

}  // namespace plugboard::sdk
