#include "plugboard/process/posix/descriptor_gap.hpp"

#include <atomic>
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

namespace plugboard::process {
namespace {

constexpr int kGapStart = 128;
constexpr int kGapEnd = 512;

std::atomic<bool> is_gap_reached = false;

}  // namespace

Descriptor out_of_gap(Descriptor lasting) {
  if (lasting.get() < kGapStart || lasting.get() >= kGapEnd) return lasting;
  Descriptor moved(::fcntl(lasting.get(), F_DUPFD_CLOEXEC, kGapEnd));
  if (!moved) return lasting;
  is_gap_reached = true;
  return moved;
}

bool should_leave_out_descriptors() {
  static const bool has_close_range = ::close_range(~0U, ~0U, 0) == 0;
  return is_gap_reached && has_close_range;
}

int unshare_descriptors_up_to(int last) { return ::close_range(last + 1, ~0U, CLOSE_RANGE_UNSHARE) == 0 ? 0 : errno; }

}  // namespace plugboard::process
