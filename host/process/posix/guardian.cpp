#include "plugboard/process/guardian.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <system_error>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugboard/process/posix/other_descriptors.hpp"
#include "plugboard/process/self.hpp"

namespace plugboard::process {

// A bit for each possible id. Only touched pages cost memory.
struct Guardian::Groups {
  static constexpr std::size_t kPidLimit = 4 * 1024 * 1024;  // The kernel's PID_MAX_LIMIT.
  static constexpr int kWordBits = 64;

  std::atomic_ref<std::uint64_t> word_of(int group) { return std::atomic_ref(words[group / kWordBits]); }
  static std::uint64_t bit_of(int group) { return std::uint64_t{1} << (group % kWordBits); }

  void kill_all() const {
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (std::uint64_t left = words[i]; left != 0; left &= left - 1) {
        const int group = static_cast<int>(i) * kWordBits + std::countr_zero(left);
        if (group > 1) ::kill(-group, SIGKILL);
      }
    }
  }

  std::array<std::uint64_t, kPidLimit / kWordBits> words;
};

namespace {

// In the child of a fork, which must not allocate.
void wait_for_end_of_host(int socket) {
  // Out of reach of Ctrl-C and of signals meant for the host's group.
  ::setsid();
  ::prctl(PR_SET_NAME, "pb-guardian");
  ::dup2(socket, STDIN_FILENO);
  close_descriptors_from(STDOUT_FILENO);
  std::ignore = ::chdir("/");
  for (char nothing = 0; ::read(STDIN_FILENO, &nothing, 1) < 0 && errno == EINTR;) {
  }
}

}  // namespace

Guardian::Guardian() {
  prepare_for_children();
  void* const shared = ::mmap(nullptr, sizeof(Groups), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "no memory for the guardian");
  groups_ = static_cast<Groups*>(shared);
  try {
    start_process();
  } catch (const std::system_error&) {
    ::munmap(groups_, sizeof(Groups));
    throw;
  }
}

Guardian::~Guardian() {
  end_process();
  ::munmap(groups_, sizeof(Groups));
}

void Guardian::start_process() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to the guardian process");
  }
  Descriptor own_end(ends[0]);
  const Descriptor guardians_end(ends[1]);

  // The guardian keeps every signal blocked for life, so only SIGKILL ends it early.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = ::fork();
  if (pid_ == 0) {
    wait_for_end_of_host(guardians_end.get());
    groups_->kill_all();
    ::_exit(0);
  }
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid_ < 0) throw std::system_error(error, std::generic_category(), "cannot start the guardian process");
  socket_ = std::move(own_end);
}

void Guardian::end_process() {
  if (!socket_) return;
  // Unlike close, this also works while a fork of this process holds a copy of the socket.
  ::shutdown(socket_.get(), SHUT_WR);
  for (;;) {
    int status = 0;
    const bool has_changed = ::waitpid(pid_, &status, WUNTRACED) > 0;
    if (!has_changed && errno == EINTR) continue;
    if (!has_changed || !WIFSTOPPED(status)) break;
    // A stopped guardian would never see the end of its socket.
    ::kill(pid_, SIGCONT);
  }
  socket_ = {};
}

void Guardian::watch(int group) const { groups_->word_of(group) |= Groups::bit_of(group); }

void Guardian::forget(int group) const { groups_->word_of(group) &= ~Groups::bit_of(group); }

}  // namespace plugboard::process
