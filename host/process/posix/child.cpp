#include "plugboard/process/child.hpp"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugboard/process/posix/descriptor_gap.hpp"
#include "plugboard/process/posix/exit_notice.hpp"
#include "plugboard/process/process_table.hpp"

namespace plugboard::process {
namespace {

// When one end of a pipe closes, Linux signals the owner of the other. With both ends ours, it is the kernel that kills
// the group at our death, even if the guardian has been killed along with us.
std::optional<Pipe> make_kill_pipe(int group) {
  auto pipe = make_pipe();
  if (!pipe) return std::nullopt;
  pipe = Pipe{out_of_gap(std::move(pipe->read_end)), out_of_gap(std::move(pipe->write_end))};
  for (const int end : {pipe->read_end.get(), pipe->write_end.get()}) {
    ::fcntl(end, F_SETOWN, -group);
    ::fcntl(end, F_SETSIG, SIGKILL);
    ::fcntl(end, F_SETFL, O_ASYNC);
  }
  return pipe;
}

}  // namespace

std::variant<Child::Started, LaunchError> Child::start(EventLoop& loop, const Command& command,
                                                       std::shared_ptr<const Guardian> guardian, ExitHandler on_exit) {
  auto outcome = launch(command, guardian.get());
  if (auto* error = std::get_if<LaunchError>(&outcome)) return std::move(*error);
  auto& [pid, pipes] = std::get<Launched>(outcome);
  auto child = std::make_unique<Child>(pid, std::move(guardian), std::move(on_exit));

  const auto failure = [&] {
    return LaunchError{.message = fmt::format("cannot watch \"{}\": {}", command.argv.front(), std::strerror(errno))};
  };
  if (child->guardian_) {
    child->kill_pipe_ = make_kill_pipe(pid);
    if (!child->kill_pipe_) return failure();
  }
  Descriptor notice = out_of_gap(open_exit_notice(pid));
  if (!notice) return failure();
  child->exit_watch_.emplace(loop, std::move(notice), Watch::For::reading,
                             [self = child.get()] { self->check_exit(); });
  child->exit_watch_->arm();
  return Started{std::move(child), std::move(pipes)};
}

Child::Child(int pid, std::shared_ptr<const Guardian> guardian, ExitHandler on_exit)
    : pid_(pid), guardian_(std::move(guardian)), on_exit_(std::move(on_exit)) {}

void Child::check_exit() {
  // WNOWAIT leaves a zombie, which keeps the group's id ours until the group has been killed.
  siginfo_t info{};
  const bool is_ours = ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) == 0;
  if (is_ours && info.si_pid == 0) return exit_watch_->arm();
  ExitStatus status;
  if (!is_ours) {
    // Some other part of an embedding program has collected it.
    reaped_ = true;
    if (guardian_) guardian_->forget(pid_);
  } else if (info.si_code == CLD_EXITED) {
    status.code = info.si_status;
  } else {
    status.signal = info.si_status;
  }
  exit_watch_->close();
  std::exchange(on_exit_, nullptr)(status);
}

void Child::send_signal(int signal) const {
  if (reaped_) return;
  if (guardian_) ::kill(-pid_, signal);
  if (!guardian_ || ::getpgid(pid_) != pid_) ::kill(pid_, signal);
}

void Child::terminate() const { send_signal(SIGTERM); }

void Child::kill() const { send_signal(SIGKILL); }

void Child::reap() {
  if (reaped_) return;
  kill();
  if (guardian_) guardian_->forget(pid_);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  reaped_ = true;
  kill_pipe_.reset();
  if (exit_watch_) exit_watch_->close();
}

void Child::signal_alone(int signal) const {
  if (!reaped_) ::kill(pid_, signal);
}

std::vector<std::string> Child::others_in_group() const {
  std::vector<std::string> others;
  if (reaped_ || !guardian_) return others;
  for (const ListedProcess& member : members_of_group(pid_)) {
    if (member.pid != pid_ && member.state != 'Z' && member.state != 'X')
      others.push_back(fmt::format("{} ({})", member.name, member.pid));
  }
  return others;
}

}  // namespace plugboard::process
