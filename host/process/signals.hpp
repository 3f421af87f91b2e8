#pragma once

#include <csignal>
#include <string>

namespace plugboard::process {

namespace signals {
inline constexpr int kKill = 9;  // Standard C++ names the others that we use.
}

// Ends this process by a signal, leaving no core file.
[[noreturn]] void die_of(int signal);
void ignore_signal(int signal);
// Such as "SIGKILL", or its number if it has no name.
std::string signal_name(int signal);
// Whether it comes of a fault in the process's own code, and not from outside.
bool is_crash_signal(int signal);

}  // namespace plugboard::process
