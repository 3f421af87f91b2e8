#include "plugboard/process/background_log.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace plugboard::process {

struct BackgroundLog::State {
  struct Line {
    std::string text;
    std::uint64_t dropped_after = 0;
  };

  State(Descriptor output, GapLine make_line) : file(std::move(output)), gap_line(std::move(make_line)) {}

  void work() {
    std::unique_lock lock(mutex);
    for (;;) {
      changed.wait(lock, [this] { return closing || !waiting.empty(); });
      if (waiting.empty()) break;
      const Line line = std::move(waiting.front());
      waiting.pop_front();
      waiting_bytes -= line.text.size();
      lock.unlock();
      write(line);
      lock.lock();
    }
    has_ended = true;
    changed.notify_all();
  }

  void write(const Line& line) {
    if (!report_gap() || !write_all(file.get(), line.text)) ++unreported_drops;
    unreported_drops += line.dropped_after;
    if (line.dropped_after > 0) report_gap();
  }

  // False if some dropped lines are still not reported.
  bool report_gap() {
    try {
      if (unreported_drops > 0 && write_all(file.get(), gap_line(unreported_drops))) unreported_drops = 0;
    } catch (const std::bad_alloc&) {
      return false;
    }
    return unreported_drops == 0;
  }

  Descriptor file;
  GapLine gap_line;
  std::uint64_t unreported_drops = 0;  // Only the log's thread touches this.
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Line> waiting;
  std::size_t waiting_bytes = 0;
  bool closing = false;
  bool has_ended = false;
};

BackgroundLog::BackgroundLog(Descriptor file, GapLine gap_line)
    : state_(std::make_shared<State>(std::move(file), std::move(gap_line))),
      thread_([state = state_] { state->work(); }) {}

BackgroundLog::~BackgroundLog() {
  std::unique_lock lock(state_->mutex);
  state_->closing = true;
  state_->changed.notify_all();
  const bool has_ended = state_->changed.wait_for(lock, std::chrono::seconds(1), [this] { return state_->has_ended; });
  lock.unlock();
  if (has_ended) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void BackgroundLog::add(std::string line) {
  const std::lock_guard lock(state_->mutex);
  if (!state_->waiting.empty() && state_->waiting_bytes + line.size() > kMaxWaitingBytes) {
    ++state_->waiting.back().dropped_after;
    return;
  }
  const std::size_t size = line.size();
  state_->waiting.push_back({std::move(line)});
  state_->waiting_bytes += size;
  state_->changed.notify_all();
}

}  // namespace plugboard::process
