#include "plugboard/process/time_slice.hpp"

#include <cstdint>

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

// The kernel's sched_attr, which glibc declares only from 2.41.
struct SchedulingAttributes {
  std::uint32_t size;
  std::uint32_t policy;
  std::uint64_t flags;
  std::int32_t nice;
  std::uint32_t priority;
  std::uint64_t runtime;
  std::uint64_t deadline;
  std::uint64_t period;
};

}  // namespace

void set_time_slice(Duration slice) {
  constexpr std::uint64_t kResetInChildren = 1;
  SchedulingAttributes attributes{};
  if (::syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  // Children would lose what an operator has set, too.
  if (attributes.policy != SCHED_OTHER || attributes.nice < 0) return;
  attributes.flags = kResetInChildren;
  attributes.runtime = static_cast<std::uint64_t>(std::chrono::nanoseconds(slice).count());
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace plugboard::process
