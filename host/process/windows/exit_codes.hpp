#pragma once

#include "plugboard/process/exit_status.hpp"
#include "plugboard/process/windows/win32.hpp"

// Windows has no signals. It tells by the exit code that a process has crashed or was ended, and each such code counts
// as the signal that Linux would have reported. So a transcript or a reply means the same on both.
namespace plugboard::process {

ExitStatus status_of_exit_code(DWORD code);
DWORD exit_code_for(int signal);

}  // namespace plugboard::process
