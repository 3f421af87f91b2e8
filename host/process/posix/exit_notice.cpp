#include "plugboard/process/posix/exit_notice.hpp"

#include <cerrno>
#include <memory>

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

struct AwaitedChild {
  int pid;
  Descriptor closed_at_exit;
};

void* await_exit(void* argument) {
  const std::unique_ptr<AwaitedChild> child(static_cast<AwaitedChild*>(argument));
  siginfo_t ignored{};
  while (::waitid(P_PID, static_cast<id_t>(child->pid), &ignored, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  return nullptr;
}

// SIGCHLD belongs to the program that embeds us. There is a thread for each child, and std::thread would reserve 8 MB.
Descriptor notice_by_thread(int pid) {
  constexpr std::size_t kStackBytes = 256 * 1024;
  auto pipe = make_pipe();
  if (!pipe) return {};
  auto child = std::make_unique<AwaitedChild>(AwaitedChild{pid, std::move(pipe->write_end)});
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  ::pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, await_exit, child.get());
  ::pthread_attr_destroy(&attributes);
  errno = error;
  if (error != 0) return {};
  std::ignore = child.release();
  return std::move(pipe->read_end);
}

}  // namespace

// Boost's async_wait can block the loop when one child is reaped as another starts.
Descriptor open_exit_notice(int pid) {
  Descriptor pidfd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  // An old kernel lacks the call, and a sandbox may refuse it with any error.
  return pidfd ? std::move(pidfd) : notice_by_thread(pid);
}

}  // namespace plugboard::process
