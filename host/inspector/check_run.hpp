#pragma once

#include <functional>
#include <memory>
#include <string>

#include "plugboard/process/subprocess.hpp"

namespace plugboard::inspector {

// The checker as a child process, one run at a time, and the report of the last.
class CheckRun : public std::enable_shared_from_this<CheckRun> {
 public:
  CheckRun(EventLoop& loop, std::function<void()> on_change) : loop_(loop), on_change_(std::move(on_change)) {}

  // For a command of `check_command`. `on_end` comes once it is gone, however it ends.
  void start(const process::Command& command, std::function<void()> on_end);
  // SIGTERM, at which it stops its plugins and removes its folders.
  void cancel();
  [[nodiscard]] bool is_running() const { return state_ == State::running; }

  // Empty unless the last run gave one.
  [[nodiscard]] std::string_view report() const { return state_ == State::done ? output_ : std::string_view(); }
  // The `Check` of page/feed.ts.
  [[nodiscard]] std::string to_json() const;
  // It grows whenever that changes.
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  enum class State { none, running, done, cancelled, failed };

  void on_output(std::string_view bytes);
  void on_errors(std::string_view bytes);
  void on_exit(process::ExitStatus status);
  void finish(State state);
  void changed();

  EventLoop& loop_;
  std::function<void()> on_change_;
  std::shared_ptr<const process::Guardian> guardian_ = std::make_shared<const process::Guardian>();
  std::shared_ptr<process::Subprocess> process_;
  std::function<void()> on_end_;
  State state_ = State::none;
  bool is_cancelled_ = false;
  std::string output_;
  std::string unfinished_line_;
  std::string progress_;  // JSON, or empty.
  std::string errors_;    // The rest of its stderr.
  std::int64_t runs_ = 0;
  std::uint64_t version_ = 0;
};

}  // namespace plugboard::inspector
