#include "plugboard/process/posix/other_descriptors.hpp"

#include <charconv>
#include <cstring>

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

// For kernels without close_range. opendir would allocate.
void for_each_descriptor_from(int first, void (*act)(int fd)) {
  const int listing = ::open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (listing < 0) {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    for (rlim_t fd = first; fd < limit.rlim_cur; ++fd) act(static_cast<int>(fd));
    return;
  }
  alignas(dirent64) char entries[4096];
  for (;;) {
    const ssize_t size = ::getdents64(listing, entries, sizeof entries);
    if (size <= 0) break;
    for (ssize_t at = 0; at < size;) {
      const auto* const entry = reinterpret_cast<const dirent64*>(entries + at);
      int fd = -1;
      std::from_chars(entry->d_name, entry->d_name + std::strlen(entry->d_name), fd);
      if (fd >= first && fd != listing) act(fd);
      at += entry->d_reclen;
    }
  }
  ::close(listing);
}

}  // namespace

void close_descriptors_from(int first) {
  if (::close_range(first, ~0U, 0) != 0) for_each_descriptor_from(first, [](int fd) { ::close(fd); });
}

void close_on_exec_from(int first) {
  if (::close_range(first, ~0U, CLOSE_RANGE_CLOEXEC) != 0)
    for_each_descriptor_from(first, [](int fd) { ::fcntl(fd, F_SETFD, FD_CLOEXEC); });
}

}  // namespace plugboard::process
