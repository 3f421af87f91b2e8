#include "plugboard/process/worker.hpp"

#include <condition_variable>
#include <list>
#include <mutex>

namespace plugboard::process {

struct Worker::State {
  explicit State(EventLoop& owner) : loop(owner) {}

  void work(const std::weak_ptr<State>& self) {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return stopping || !jobs.empty(); });
      if (stopping) return;
      Job job = std::move(jobs.front());
      jobs.pop_front();
      busy = true;
      lock.unlock();
      std::exchange(job, nullptr)();
      lock.lock();
      busy = false;
      // Once the worker is gone, so may the loop be.
      if (!stopping) post(loop, while_alive(self, &State::finish_oldest));
    }
  }

  void finish_oldest() {
    if (handlers.empty()) return;
    const auto on_done = std::move(handlers.front());
    handlers.pop_front();
    on_done();
  }

  EventLoop& loop;
  std::list<std::function<void()>> handlers;  // Only the loop's thread touches these.
  std::mutex mutex;
  std::condition_variable changed;
  std::list<Job> jobs;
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
  if (thread_.joinable()) busy ? thread_.detach() : thread_.join();
  state_->handlers.clear();
}

std::size_t Worker::backlog() const { return state_->handlers.size(); }

void Worker::submit(Job job, std::function<void()> on_done) {
  state_->handlers.push_back(std::move(on_done));
  try {
    if (!thread_.joinable()) thread_ = std::thread([state = state_] { state->work(state); });
  } catch (const std::system_error&) {
    // With no thread to be had, blocking the loop for once is better than ending the host.
    job();
    return post(state_->loop, while_alive(std::weak_ptr(state_), &State::finish_oldest));
  }
  const std::lock_guard lock(state_->mutex);
  state_->jobs.push_back(std::move(job));
  state_->changed.notify_one();
}

}  // namespace plugboard::process
