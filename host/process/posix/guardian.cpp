#include "plugboard/process/guardian.hpp"

#include <bitset>
#include <cerrno>
#include <csignal>
#include <system_error>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugboard/process/self.hpp"

namespace plugboard::process {
namespace {

constexpr std::size_t kPidLimit = 4 * 1024 * 1024;  // The kernel's PID_MAX_LIMIT.

// Static, since the child of a fork in a threaded process must not allocate. Only touched pages cost memory.
std::bitset<kPidLimit> watched_groups;

// Each message is one int: a group to watch, or the negative of one to forget.
[[noreturn]] void guard(int socket) {
  // Out of reach of Ctrl-C and of signals meant for the host's group.
  ::setsid();
  ::prctl(PR_SET_NAME, "pb-guardian");
  ::dup2(socket, STDIN_FILENO);
  ::close_range(STDOUT_FILENO, ~0U, 0);
  std::ignore = ::chdir("/");

  int highest = 0;
  for (int message = 0; ::recv(STDIN_FILENO, &message, sizeof message, MSG_WAITALL) == sizeof message;) {
    watched_groups[std::abs(message)] = message > 0;
    highest = std::max(highest, message);
  }
  for (int group = 2; group <= highest; ++group) {
    if (watched_groups[group]) ::kill(-group, SIGKILL);
  }
  ::_exit(0);
}

void tell(const Descriptor& socket, int message) {
  while (::send(socket.get(), &message, sizeof message, MSG_NOSIGNAL) < 0 && errno == EINTR) {
  }
}

}  // namespace

Guardian::Guardian() {
  prepare_for_children();
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to the guardian process");
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor guardians_end(ends[1]);

  // The guardian keeps every signal blocked for life, so only SIGKILL ends it early.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = ::fork();
  if (pid_ == 0) guard(guardians_end.get());
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid_ < 0) throw std::system_error(error, std::generic_category(), "cannot start the guardian process");
}

Guardian::~Guardian() {
  // Unlike close, this also works while a fork of this process holds a copy of the socket.
  ::shutdown(socket_.get(), SHUT_WR);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Guardian::watch(int group) const { tell(socket_, group); }

void Guardian::forget(int group) const { tell(socket_, -group); }

}  // namespace plugboard::process
