#include "plugboard/process/child.hpp"

#include <fmt/core.h>

#include "plugboard/process/process_table.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/process/windows/children.hpp"
#include "plugboard/process/windows/exit_codes.hpp"

namespace plugboard::process {
namespace {

bool has_ended(const ChildHandles& child) {
  return ::WaitForSingleObject(handle_of(child.process), 0) == WAIT_OBJECT_0;
}

// Ctrl-Break is the one polite request that can be aimed at a process. It goes to all of that one's group.
bool ask_to_stop(const ChildHandles& child, int pid) {
  return child.takes_ctrl_break && !has_ended(child) && ::GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, pid);
}

// Until they have ended, they keep their files and working directories from being removed.
void wait_for_members(int group) {
  constexpr auto kLongestWait = std::chrono::seconds(1);
  const auto deadline = Clock::now() + kLongestWait;
  for (const int pid : pids_in_job(*find_child(group))) {
    const Descriptor member = own_handle(::OpenProcess(SYNCHRONIZE, FALSE, pid));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (member && left > 0) ::WaitForSingleObject(handle_of(member), left);
  }
}

}  // namespace

std::variant<Child::Started, LaunchError> Child::start(EventLoop& loop, const Command& command,
                                                       std::shared_ptr<const Guardian> guardian, ExitHandler on_exit) {
  auto outcome = launch(command, guardian.get());
  if (auto* error = std::get_if<LaunchError>(&outcome)) return std::move(*error);
  auto& [pid, pipes] = std::get<Launched>(outcome);
  auto child = std::make_unique<Child>(pid, std::move(guardian), std::move(on_exit));

  Descriptor process = duplicate_handle(handle_of(find_child(pid)->process));
  if (!process)
    return LaunchError{.message = fmt::format("cannot watch \"{}\": {}", command.argv.front(), describe_error())};
  child->exit_watch_.emplace(loop, std::move(process), Watch::For::reading,
                             [self = child.get()] { self->check_exit(); });
  child->exit_watch_->arm();
  return Started{std::move(child), std::move(pipes)};
}

Child::Child(int pid, std::shared_ptr<const Guardian> guardian, ExitHandler on_exit)
    : pid_(pid), guardian_(std::move(guardian)), on_exit_(std::move(on_exit)), reaped_(!find_child(pid)) {}

void Child::check_exit() {
  DWORD code = 0;
  ::GetExitCodeProcess(handle_of(exit_watch_->fd()), &code);
  exit_watch_->close();
  std::exchange(on_exit_, nullptr)(status_of_exit_code(code));
}

void Child::send_signal(int signal) const {
  if (reaped_) return;
  const auto child = find_child(pid_);
  if (signal != signals::kKill && ask_to_stop(*child, pid_)) return;
  // With no guardian, what it leaves behind may live on. But a batch file must not leave the program that it runs.
  if (guardian_ || !has_ended(*child)) ::TerminateJobObject(handle_of(child->job), exit_code_for(signals::kKill));
}

void Child::terminate() const { send_signal(SIGTERM); }

void Child::kill() const { send_signal(signals::kKill); }

void Child::reap() {
  if (reaped_) return;
  kill();
  ::WaitForSingleObject(handle_of(find_child(pid_)->process), INFINITE);
  if (guardian_) {
    wait_for_members(pid_);
    guardian_->forget(pid_);
  }
  forget_child(pid_);
  reaped_ = true;
  if (exit_watch_) exit_watch_->close();
}

void Child::signal_alone(int signal) const {
  if (reaped_) return;
  const auto child = find_child(pid_);
  const bool is_request = signal == SIGTERM || signal == SIGINT;
  if (!is_request || !ask_to_stop(*child, pid_)) ::TerminateProcess(handle_of(child->process), exit_code_for(signal));
}

std::vector<std::string> Child::others_in_group() const {
  std::vector<std::string> others;
  if (reaped_ || !guardian_) return others;
  for (const ListedProcess& member : members_of_group(pid_)) {
    if (member.pid != pid_) others.push_back(fmt::format("{} ({})", member.name, member.pid));
  }
  return others;
}

}  // namespace plugboard::process
