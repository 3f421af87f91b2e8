#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>

#include "plugboard/process/child.hpp"
#include "plugboard/process/pipes.hpp"

namespace plugboard::process {

// A child process with its three pipes. Letting go of it kills the process, and its group if it leads one.
class Subprocess : public std::enable_shared_from_this<Subprocess> {
 public:
  // Each may be left out.
  struct Handlers {
    std::function<void(std::string_view)> on_output = {};
    std::function<void(std::string_view)> on_errors = {};
    std::function<void()> on_output_end = {};
    std::function<void()> on_input_broken = {};
    // After all that it wrote, even if a descendant still holds the pipes.
    std::function<void(ExitStatus)> on_exit = {};
  };

  // See `launch` for what the guardian means.
  static std::variant<std::shared_ptr<Subprocess>, LaunchError> start(EventLoop& loop, const Command& command,
                                                                      std::shared_ptr<const Guardian> guardian,
                                                                      Handlers handlers);

  [[nodiscard]] Child& child() const { return *child_; }
  [[nodiscard]] Writer& input() { return *input_; }
  [[nodiscard]] Reader& output() { return *output_; }
  [[nodiscard]] Reader& errors() { return *errors_; }
  [[nodiscard]] const std::optional<ExitStatus>& exit() const { return exit_; }
  // Kills and reaps it, and delivers what it had written. No `on_exit` follows.
  void kill_now();

 private:
  void on_exit(ExitStatus status);
  void close_pipes();

  std::function<void(ExitStatus)> on_exit_;
  std::optional<Writer> input_;
  std::optional<Reader> output_;
  std::optional<Reader> errors_;
  std::unique_ptr<Child> child_;
  std::optional<ExitStatus> exit_;
};

}  // namespace plugboard::process
