// Preloaded, this kills the program KILL_PROGRAM as it comes to its KILL_STEP-th system call of those below. A write
// gets half its bytes out first.
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <sys/syscall.h>
#include <unistd.h>

namespace {

bool is_due() {
  static std::atomic<int> steps = 0;
  return std::strcmp(program_invocation_short_name, std::getenv("KILL_PROGRAM")) == 0 &&
         ++steps == std::strtol(std::getenv("KILL_STEP"), nullptr, 10);
}

template <typename... Arguments>
long step(long number, Arguments... arguments) {
  if (is_due()) std::raise(SIGKILL);
  return syscall(number, arguments...);
}

}  // namespace

// The assembler names keep these apart from the C library's declarations.
#define REPLACES(name) __asm__(#name)
long our_write(int fd, const void* bytes, size_t size) REPLACES(write);
long our_writev(int fd, const void* parts, int count) REPLACES(writev);
long our_read(int fd, void* bytes, size_t size) REPLACES(read);
long our_fsync(int fd) REPLACES(fsync);
long our_flock(int fd, int operation) REPLACES(flock);
long our_pipe2(int* ends, int flags) REPLACES(pipe2);
long our_linkat(int from, const char* old_name, int to, const char* name, int flags) REPLACES(linkat);
long our_renameat(int from, const char* old_name, int to, const char* name) REPLACES(renameat);
long our_unlinkat(int folder, const char* name, int flags) REPLACES(unlinkat);

long our_write(int fd, const void* bytes, size_t size) {
  if (!is_due()) return syscall(SYS_write, fd, bytes, size);
  syscall(SYS_write, fd, bytes, size / 2);
  return std::raise(SIGKILL);
}
long our_writev(int fd, const void* parts, int count) { return step(SYS_writev, fd, parts, count); }
long our_read(int fd, void* bytes, size_t size) { return step(SYS_read, fd, bytes, size); }
long our_fsync(int fd) { return step(SYS_fsync, fd); }
long our_flock(int fd, int operation) { return step(SYS_flock, fd, operation); }
long our_pipe2(int* ends, int flags) { return step(SYS_pipe2, ends, flags); }
long our_linkat(int from, const char* old_name, int to, const char* name, int flags) {
  return step(SYS_linkat, from, old_name, to, name, flags);
}
long our_renameat(int from, const char* old_name, int to, const char* name) {
  return step(SYS_renameat2, from, old_name, to, name, 0);
}
long our_unlinkat(int folder, const char* name, int flags) { return step(SYS_unlinkat, folder, name, flags); }
