#include <csignal>

#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

bool ends_within(int pid, std::chrono::milliseconds limit) {
  const process::Descriptor pidfd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  pollfd exit{pidfd.get(), POLLIN, 0};
  return !pidfd || ::poll(&exit, 1, static_cast<int>(limit.count())) == 1;
}

}  // namespace

bool ends(int pid) { return ends_within(pid, kPatience); }

bool is_running(int pid) { return !ends_within(pid, 0ms); }

void send_signal(int pid, int signal) {
  ASSERT_GT(pid, 0) << "a host without a process reports 0, which to kill(2) means the test's whole group";
  ::kill(pid, signal);
}

void pause_process(int pid) { send_signal(pid, SIGSTOP); }

void resume_process(int pid) { send_signal(pid, SIGCONT); }

std::string typescript_runtime() { return tool("tools/bun"); }

void limit_process(int pid, Resource resource, std::uint64_t most) {
  const auto which = std::array{RLIMIT_AS, RLIMIT_NOFILE, RLIMIT_FSIZE}.at(static_cast<std::size_t>(resource));
  rlimit now{};
  ASSERT_EQ(::prlimit(pid, which, nullptr, &now), 0);
  now.rlim_cur = most;
  ASSERT_EQ(::prlimit(pid, which, &now, nullptr), 0);
}

void make_fifo(const std::filesystem::path& path) {
  ASSERT_TRUE(::mkfifo(path.c_str(), 0600) == 0 || std::filesystem::is_fifo(path)) << path;
}

bool is_root() { return ::geteuid() == 0; }

}  // namespace plugboard::test
