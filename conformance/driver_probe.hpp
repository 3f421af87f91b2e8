#pragma once

#include <functional>
#include <map>

#include "plugboard/conformance/subject.hpp"
#include "plugboard/process/log_ring.hpp"
#include "plugboard/process/subprocess.hpp"

namespace plugboard::conformance {

// A conversation with a program that itself starts plugins or agents, which are the mock.
class DriverProbe : public Subject {
 public:
  using Subject::Subject;

  // For what gives no event, such as a file growing or a stranger ending. False if `limit` passes first.
  bool poll_until(const std::function<bool()>& done, Duration limit);
  [[nodiscard]] const std::optional<process::ExitStatus>& exit() const { return process_->exit(); }
  // Only its own process, not its group.
  void signal(int number) const { process_->child().signal_alone(number); }

 protected:
  // How many timeouts the program gets to start.
  static constexpr int kStartPatience = 3;

  // Starts the target's command, with each key of `placeholders` in it replaced.
  void launch(std::vector<std::string> command, const std::map<std::string, std::string>& placeholders,
              const process::Environment& variables = {});
  [[nodiscard]] bool is_launched() const { return process_ != nullptr; }
  [[nodiscard]] EventLoop& loop() const { return *loop_; }
  // Writes a mock's script, and returns the command that runs it. Such mocks are killed with the probe.
  std::vector<std::string> mock_command(const std::string& dialect, const std::string& name, const std::string& script,
                                        const std::vector<std::string>& faults = {});
  // The same command, with its conversation recorded in the scratch file NAME.jsonl.
  std::vector<std::string> recorded(const std::string& dialect, const std::string& name,
                                    std::vector<std::string> command);
  // Null until the mock has started.
  std::optional<transcript::Transcript> recording(const std::string& name);
  [[nodiscard]] bool is_mock_running(const std::string& name) const;
  // "it exited ..." or "it went N s", "without", `what`, and its last output.
  [[nodiscard]] Interrupted gave_up(const std::string& what, Duration waited) const;

 private:
  std::shared_ptr<EventLoop> loop_ = process::make_event_loop();
  std::shared_ptr<process::Subprocess> process_;
  process::LogRing log_;
  std::map<std::string, std::string> scripts_;  // By the mock's name.
};

}  // namespace plugboard::conformance
