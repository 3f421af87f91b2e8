#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/rpc/waiting.hpp"
#include "plugboard/runtime/host.hpp"

namespace plugboard::cli {

// A host with one instance, for a command that does one job and exits.
class OneJob {
 public:
  explicit OneJob(runtime::HostOptions options);

  // Starts `plugin`, an id or a folder, runs `job` on it, and stops it. Returns the exit status.
  int run(const std::string& plugin, const std::function<int(runtime::Instance&)>& job);

  // A signal cancels the wait that is under way.
  template <typename Value, typename Begin>
  ResultOf<Value> wait(Begin begin) {
    ResultOf<Value> result = wait_for<Value>(*loop_, begin, interrupt_.get_token());
    // One that came just as the work ended is for the next wait.
    if (is_cancelled(result)) interrupt_ = {};
    return result;
  }
  // Prints the failure, and returns the exit status for it.
  static int report(const Failure& failure);
  [[nodiscard]] EventLoop& loop() const { return *loop_; }

 private:
  static bool is_cancelled(const std::optional<Failure>& failure) {
    return failure && failure->code == call_cancelled().code;
  }
  template <typename Value>
  static bool is_cancelled(const Result<Value>& result) {
    return !result && is_cancelled(std::optional(result.failure()));
  }

  std::string_view list_option_;  // That by which a file of plugins was given, if one was.
  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  runtime::Host host_;
  process::StopSignals signals_;
  int last_signal_ = 0;
  std::stop_source interrupt_;
};

// `argument`, or all of stdin if it is "-".
std::string argument_or_stdin(const std::string& argument);

}  // namespace plugboard::cli
