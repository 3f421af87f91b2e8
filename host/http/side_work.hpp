#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <utility>

#include "plugboard/process/memory_budget.hpp"
#include "plugboard/process/side_thread.hpp"

namespace plugboard::http {

// Runs `job` on the side thread, and then `on_done` with its result, on the loop. `memory` counts the job's bytes until
// just before that, since whoever keeps them next counts them itself.
template <typename Job, typename Handler>
void run_on_side_thread(EventLoop& loop, process::Claim memory, Job job, Handler on_done,
                        std::function<void(std::exception_ptr)> on_thrown) {
  auto release_and_go_on = [held = std::make_shared<process::Claim>(std::move(memory)),
                            on_done = std::move(on_done)](auto&& result) {
    held->set(0);
    on_done(std::forward<decltype(result)>(result));
  };
  process::side_thread_of(loop).run(std::move(job), std::move(release_and_go_on), std::move(on_thrown));
}

}  // namespace plugboard::http
