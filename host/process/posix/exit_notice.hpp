#pragma once

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

// A descriptor that becomes readable when this child has exited. It does not reap it. On failure, errno says why.
Descriptor open_exit_notice(int pid);

}  // namespace plugboard::process
