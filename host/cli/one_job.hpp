#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/runtime/host.hpp"

namespace plugboard::cli {

// A host with one instance, for a command that does one job and exits.
class OneJob {
 public:
  explicit OneJob(runtime::HostOptions options);

  // Starts `plugin`, an id or a folder, runs `job` on it, and stops it. Returns the exit status.
  int run(const std::string& plugin, const std::function<int(runtime::Instance&)>& job);

  // Calls `begin` with a handler, and waits for the handler's result. A signal gives a failure instead.
  template <typename Value, typename Begin>
  Result<Value> await(Begin begin) {
    const auto result = std::make_shared<std::optional<Result<Value>>>();
    begin([result](Result<Value> value) { *result = std::move(value); });
    if (!wait([&] { return result->has_value(); })) return Failure{.code = "interrupted", .message = "interrupted"};
    return std::move(**result);
  }
  // False if a signal came first.
  bool wait(const std::function<bool()>& done);
  // Prints the failure, and returns the exit status for it.
  static int report(const Failure& failure);
  [[nodiscard]] EventLoop& loop() const { return *loop_; }

 private:
  Result<dialects::Manifest> find(const std::string& plugin);

  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  runtime::Host host_;
  process::StopSignals signals_;
  int last_signal_ = 0;
  bool interrupted_ = false;
};

// `argument`, or all of stdin if it is "-".
std::string argument_or_stdin(const std::string& argument);

}  // namespace plugboard::cli
