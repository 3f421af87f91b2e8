#pragma once

#include <memory>
#include <optional>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

#include "plugboard/process/windows/win32.hpp"
#include "plugboard/process/worker.hpp"

namespace plugboard::process {

// A handle that can only block, such as an inherited stdin, with a thread to wait for it.
class BlockingHandle {
 public:
  BlockingHandle(EventLoop& loop, Descriptor handle)
      : loop_(loop), handle_(std::make_shared<Descriptor>(std::move(handle))), worker_(loop) {}
  BlockingHandle(const BlockingHandle&) = delete;
  BlockingHandle& operator=(const BlockingHandle&) = delete;
  ~BlockingHandle() { ::CancelIoEx(handle_of(*handle_), nullptr); }

  // `work` gets the handle, on the thread. `on_done` gets its result, on the loop.
  template <typename Work, typename Handler>
  void run(Work work, Handler on_done) {
    // The job shares the handle, since closing it would wait for the job.
    worker_.run([handle = handle_, work = std::move(work)] { return work(handle_of(*handle)); },
                [keep_running = boost::asio::make_work_guard(loop_), on_done = std::move(on_done)](const auto& result) {
                  on_done(result);
                });
  }

 private:
  EventLoop& loop_;
  std::shared_ptr<Descriptor> handle_;
  Worker worker_;
};

}  // namespace plugboard::process
