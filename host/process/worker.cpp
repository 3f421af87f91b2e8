#include "plugboard/process/worker.hpp"

#include <condition_variable>
#include <list>
#include <mutex>

namespace plugboard::process {

struct Worker::State : std::enable_shared_from_this<State> {
  explicit State(EventLoop& owner) : loop(owner) {}

  void work() {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return stopping || !jobs.empty(); });
      if (stopping) return;
      Job job = std::move(jobs.front());
      jobs.pop_front();
      busy = true;
      lock.unlock();
      std::exception_ptr thrown = attempt(std::move(job));
      lock.lock();
      busy = false;
      // Once the worker is gone, so may the loop be.
      if (!stopping) report(std::move(thrown));
    }
  }

  static std::exception_ptr attempt(Job&& job) {
    try {
      std::exchange(job, nullptr)();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  // Called with the mutex held. The exception is not captured, since a copy of the callback would leave this thread
  // a share in it.
  void report(std::exception_ptr thrown) {
    thrown_by_ended_jobs.push_back(std::move(thrown));
    post(loop, while_alive(weak_from_this(), [](State& self) { self.finish_oldest(); }));
  }

  void finish_oldest() {
    std::unique_lock lock(mutex);
    const std::exception_ptr thrown = std::move(thrown_by_ended_jobs.front());
    thrown_by_ended_jobs.pop_front();
    lock.unlock();
    if (handlers.empty()) return;
    const auto on_done = std::move(handlers.front());
    handlers.pop_front();
    on_done(thrown);
  }

  EventLoop& loop;
  std::list<std::function<void(const std::exception_ptr&)>> handlers;  // Only the loop's thread touches these.
  std::mutex mutex;
  std::condition_variable changed;
  std::list<Job> jobs;
  std::list<std::exception_ptr> thrown_by_ended_jobs;  // Null for a job that returned.
  bool busy = false;
  bool stopping = false;
};

Worker::Worker(EventLoop& loop) : state_(std::make_shared<State>(loop)) {}

Worker::~Worker() {
  std::unique_lock lock(state_->mutex);
  state_->stopping = true;
  const bool busy = state_->busy;
  lock.unlock();
  state_->changed.notify_one();
  if (busy) thread_.detach();
  if (thread_.joinable()) thread_.join();
  state_->handlers.clear();
}

std::size_t Worker::backlog() const { return state_->handlers.size(); }

void Worker::submit(Job job, std::function<void(const std::exception_ptr&)> on_done) {
  state_->handlers.push_back(std::move(on_done));
  try {
    if (!thread_.joinable()) thread_ = std::thread([state = state_] { state->work(); });
  } catch (const std::system_error&) {
    // With no thread to be had, blocking the loop for once is better than ending the host.
    std::exception_ptr thrown = State::attempt(std::move(job));
    const std::lock_guard lock(state_->mutex);
    return state_->report(std::move(thrown));
  }
  const std::lock_guard lock(state_->mutex);
  state_->jobs.push_back(std::move(job));
  state_->changed.notify_one();
}

}  // namespace plugboard::process
