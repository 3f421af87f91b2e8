#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <thread>

#include "plugboard/process/event_loop.hpp"

namespace plugboard::process {

// A thread for work that may block, such as waiting for a disk, so that the event loop never does. Jobs run one at a
// time, in order. The thread starts with the first job.
class Worker {
 public:
  // Runs on the worker's thread, and must share nothing with the loop's.
  using Job = std::function<void()>;

  struct Options {
    Job on_start = {};        // Runs first on the thread.
    bool is_awaited = false;  // For jobs that never block: the destructor waits for the one under way.
  };

  explicit Worker(EventLoop& loop);
  Worker(EventLoop& loop, Options options);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  // Leaves the job under way to end by itself, and drops the rest. No handler is called.
  ~Worker();

  // `on_done` gets the job's result, on the loop. If the job throws, `on_thrown` gets the exception in its place.
  template <typename Work, typename Handler>
  void run(Work work, Handler on_done, std::function<void(std::exception_ptr)> on_thrown) {
    const auto result = std::make_shared<std::optional<decltype(work())>>();
    submit([work = std::move(work), result] { result->emplace(work()); },
           [on_done = std::move(on_done), on_thrown = std::move(on_thrown), result](const std::exception_ptr& thrown) {
             if (thrown) return on_thrown(thrown);
             on_done(std::move(**result));
           });
  }
  // The same, but what the job throws comes out of the loop's `run`.
  template <typename Work, typename Handler>
  void run(Work work, Handler on_done) {
    run(std::move(work), std::move(on_done), std::rethrow_exception);
  }
  // Jobs whose handlers have not run yet.
  [[nodiscard]] std::size_t backlog() const;

 private:
  struct State;
  void submit(Job job, std::function<void(const std::exception_ptr&)> on_done);

  std::shared_ptr<State> state_;
  std::thread thread_;
  bool is_awaited_ = false;
};

}  // namespace plugboard::process
