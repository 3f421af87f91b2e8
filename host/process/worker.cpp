#include "plugboard/process/worker.hpp"

#include <condition_variable>
#include <list>
#include <mutex>

namespace plugboard::process {

struct Worker::State : std::enable_shared_from_this<State> {
  explicit State(EventLoop& owner) : loop(owner) {}

  // It moves from one list to the next, so that a job's end needs no memory of ours.
  struct Task {
    Job job;
    std::exception_ptr thrown = {};
  };

  void work() {
    if (on_start) on_start();
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return stopping || !waiting.empty(); });
      if (stopping) return;
      std::list<Task> current;
      current.splice(current.end(), waiting, waiting.begin());
      busy = true;
      lock.unlock();
      attempt(current.front());
      lock.lock();
      busy = false;
      ended.splice(ended.end(), current);
      // The loop would else wake up only to wait for this lock.
      lock.unlock();
      while (!try_to_report()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
      lock.lock();
    }
  }

  static void attempt(Task& task) {
    try {
      std::exchange(task.job, nullptr)();
    } catch (...) {
      task.thrown = std::current_exception();
    }
  }

  // The exception is not captured, since a copy of the callback would leave this thread a share in it.
  void report() {
    post(loop, while_alive(weak_from_this(), [](State& self) { self.finish_oldest(); }));
  }

  bool try_to_report() {
    const std::lock_guard lock(reporting);
    try {
      // Once the worker is gone, so may the loop be.
      if (!stopping) report();
      return true;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  // True if a job is under way.
  bool stop() {
    const std::scoped_lock locks(mutex, reporting);
    stopping = true;
    return busy;
  }

  void finish_oldest() {
    std::unique_lock lock(mutex);
    const std::exception_ptr thrown = std::move(ended.front().thrown);
    ended.pop_front();
    lock.unlock();
    if (handlers.empty()) return;
    const auto on_done = std::move(handlers.front());
    handlers.pop_front();
    on_done(thrown);
  }

  EventLoop& loop;
  Job on_start;
  std::list<std::function<void(const std::exception_ptr&)>> handlers;  // Only the loop's thread touches these.
  std::mutex mutex;
  std::condition_variable changed;
  std::list<Task> waiting;
  std::list<Task> ended;
  bool busy = false;
  std::mutex reporting;
  bool stopping = false;  // Set under both locks, and read under either.
};

Worker::Worker(EventLoop& loop) : state_(std::make_shared<State>(loop)) {}

Worker::Worker(EventLoop& loop, Options options) : Worker(loop) {
  state_->on_start = std::move(options.on_start);
  is_awaited_ = options.is_awaited;
}

Worker::~Worker() {
  const bool busy = state_->stop();
  state_->changed.notify_one();
  if (busy && !is_awaited_) thread_.detach();
  if (thread_.joinable()) thread_.join();
  state_->handlers.clear();
}

std::size_t Worker::backlog() const { return state_->handlers.size(); }

void Worker::submit(Job job, std::function<void(const std::exception_ptr&)> on_done) {
  // All that can fail comes first, so that jobs and handlers stay in step.
  std::list<State::Task> task;
  task.push_back({std::move(job)});
  decltype(State::handlers) handler;
  handler.push_back(std::move(on_done));
  try {
    if (!thread_.joinable()) thread_ = std::thread([state = state_] { state->work(); });
  } catch (const std::system_error&) {
    // With no thread to be had, blocking the loop for once is better than ending the host.
    State::attempt(task.front());
    state_->report();
  }
  state_->handlers.splice(state_->handlers.end(), handler);
  std::unique_lock lock(state_->mutex);
  std::list<State::Task>& next = thread_.joinable() ? state_->waiting : state_->ended;
  next.splice(next.end(), task);
  lock.unlock();
  state_->changed.notify_one();
}

}  // namespace plugboard::process
