#pragma once

#include <csignal>
#include <string>

namespace plugboard::process {

namespace signals {
// Standard C++ names the others that we use, and Windows has the same numbers for those.
inline constexpr int kAbort = 6;
inline constexpr int kKill = 9;
}  // namespace signals

// Whether any child can be sent SIGTERM. Where not, it gets the nearest thing that reaches it, which may be a kill.
bool has_signals();

// Ends this process by a signal, leaving no core file.
[[noreturn]] void die_of(int signal);
void ignore_signal(int signal);
// Such as "SIGKILL", or its number if it has no name.
std::string signal_name(int signal);
// Whether it comes of a fault in the process's own code, and not from outside.
bool is_crash_signal(int signal);

}  // namespace plugboard::process
