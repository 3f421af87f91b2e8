#include "plugboard/sdk/thread_pool.hpp"

#include <utility>

namespace plugboard::sdk {

ThreadPool::~ThreadPool() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  lock.unlock();
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(std::function<void()> work, std::function<void(std::error_code)> on_done) {
  std::unique_lock lock(mutex_);
  queued_.push_back({std::move(work), std::move(on_done)});
  // Only the first call of a read wakes a thread at once, and the others wait for the posted wake-up. A thread that is
  // woken for each might take the processor from this one each time.
  if (is_start_posted_) return;
  is_start_posted_ = true;
  post_([this] {
    is_start_posted_ = false;
    std::unique_lock later(mutex_);
    wake_a_thread(later);
  });
  wake_a_thread(lock);
}

// Releases the lock. Waking a thread costs more than a quick task does, so only one is woken at a time, and it wakes
// the next if tasks are left.
void ThreadPool::wake_a_thread(std::unique_lock<std::mutex>& lock) {
  const bool is_needed = !queued_.empty() && !is_waking_;
  if (is_needed) {
    try {
      if (busy_threads_ == threads_.size()) threads_.emplace_back([this] { take_tasks(); });
      is_waking_ = true;
    } catch (const std::system_error& failure) {
      for (Task& task : std::exchange(queued_, {})) finished_.push_back({{}, std::move(task.on_done), failure.code()});
      post_([this] { report_finished(); });
    }
  }
  lock.unlock();
  if (is_needed) wake_.notify_one();
}

void ThreadPool::take_tasks() {
  std::unique_lock lock(mutex_);
  is_waking_ = false;
  while (!is_stopping_) {
    if (queued_.empty()) {
      wake_.wait(lock);
      is_waking_ = false;
      continue;
    }
    Task task = std::move(queued_.front());
    queued_.pop_front();
    ++busy_threads_;
    wake_a_thread(lock);
    task.work();
    lock.lock();
    --busy_threads_;
    finished_.push_back(std::move(task));
    // One report takes all that have finished by the time that it runs.
    if (finished_.size() > 1) continue;
    lock.unlock();
    post_([this] { report_finished(); });
    lock.lock();
    is_waking_ = false;
  }
}

void ThreadPool::report_finished() {
  std::unique_lock lock(mutex_);
  const std::vector<Task> tasks = std::exchange(finished_, {});
  lock.unlock();
  for (const Task& task : tasks) task.on_done(task.error);
}

}  // namespace plugboard::sdk
