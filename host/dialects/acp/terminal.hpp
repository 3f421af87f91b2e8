#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/process/memory_budget.hpp"
#include "plugboard/process/subprocess.hpp"

namespace plugboard::dialects::acp {

// A command that is run for an agent, with the last of its stdout and stderr. It has no input, and no pseudo-terminal.
// Letting go of it kills the command and its process group. Functions throw RequestError.
class Terminal : public std::enable_shared_from_this<Terminal> {
 public:
  static constexpr std::size_t kMaxOutputBytes = 1024 * 1024;
  struct Limits {
    std::size_t output_bytes;
    Duration time;
  };
  // Gets the result of `terminal/wait_for_exit`.
  using ExitHandler = std::function<void(const std::string& result)>;

  Terminal(EventLoop& loop, Limits limits);

  void start(const process::Command& command, std::shared_ptr<const process::Guardian> guardian);
  // The result of `terminal/output`.
  [[nodiscard]] std::string output() const;
  // At once, if it has ended.
  void when_ended(ExitHandler on_ended);
  [[nodiscard]] std::size_t count_waiting() const { return waiting_.size(); }
  // It ends on a later turn of the loop, since a large process takes a while to die.
  void kill();

 private:
  void append(std::string_view bytes);
  void end(const process::ExitStatus& status);

  EventLoop& loop_;
  Limits limits_;
  std::shared_ptr<process::Subprocess> process_;  // Until it has ended.
  std::string output_;                            // Up to twice its limit, so that it is seldom cut.
  bool is_truncated_ = false;
  process::Claim memory_;
  process::Timer timer_;
  std::string exit_status_;  // JSON, once it has ended.
  std::vector<ExitHandler> waiting_;
};

}  // namespace plugboard::dialects::acp
