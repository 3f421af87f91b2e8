#include "plugboard/process/worker.hpp"

#include <condition_variable>
#include <list>
#include <mutex>

namespace plugboard::process {

struct Worker::State {
  explicit State(EventLoop& owner) : loop(owner) {}

  // Empty once the worker is being destroyed.
  Job take_job() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return stopping || !jobs.empty(); });
    if (stopping) return nullptr;
    Job job = std::move(jobs.front());
    jobs.pop_front();
    return job;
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
  bool stopping = false;
};

Worker::Worker(EventLoop& loop) : state_(std::make_shared<State>(loop)) {}

Worker::~Worker() {
  {
    const std::lock_guard lock(state_->mutex);
    state_->stopping = true;
  }
  state_->changed.notify_one();
  if (thread_.joinable()) thread_.join();
  state_->handlers.clear();
}

std::size_t Worker::backlog() const { return state_->handlers.size(); }

void Worker::submit(Job job, std::function<void()> on_done) {
  if (!thread_.joinable()) {
    thread_ = std::thread([&state = *state_, weak = std::weak_ptr(state_)] {
      while (const Job next = state.take_job()) {
        next();
        post(state.loop, while_alive(weak, &State::finish_oldest));
      }
    });
  }
  state_->handlers.push_back(std::move(on_done));
  const std::lock_guard lock(state_->mutex);
  state_->jobs.push_back(std::move(job));
  state_->changed.notify_one();
}

}  // namespace plugboard::process
