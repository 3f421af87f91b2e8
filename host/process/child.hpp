#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/exit_status.hpp"
#include "plugboard/process/launcher.hpp"

namespace plugboard::process {

// A child process, and its process group if it leads one. Signals go only to a process that is not yet reaped, so
// they cannot hit another that has been given its id.
class Child {
 public:
  using ExitHandler = std::function<void(ExitStatus)>;
  struct Started {
    std::unique_ptr<Child> child;
    ChildPipes pipes;
  };

  // See `launch` for what the guardian means. `on_exit` comes as soon as the process ends, whoever holds its pipes.
  static std::variant<Started, LaunchError> start(EventLoop& loop, const Command& command,
                                                  std::shared_ptr<const Guardian> guardian, ExitHandler on_exit);
  Child(int pid, std::shared_ptr<const Guardian> guardian, ExitHandler on_exit);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { reap(); }

  [[nodiscard]] int pid() const { return pid_; }
  void terminate() const;  // SIGTERM
  void kill() const;       // SIGKILL
  // To the process, even if it leads a group.
  void signal_alone(int signal) const;
  // Kills whatever is left of the group and collects the process. No `on_exit` follows.
  void reap();
  // The other live processes in its group, each as "name (pid)". Empty once reaped.
  [[nodiscard]] std::vector<std::string> others_in_group() const;

 private:
  void send_signal(int signal) const;
  void check_exit();

  int pid_;
  std::shared_ptr<const Guardian> guardian_;
  ExitHandler on_exit_;
  std::optional<Watch> exit_watch_;
  std::optional<Pipe> kill_pipe_;  // Kills the group when it is closed.
  bool reaped_ = false;
};

}  // namespace plugboard::process
