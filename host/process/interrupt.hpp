#pragma once

#include <functional>

namespace plugboard::process {

// For a program with several threads, to be called before it starts any. On SIGINT, SIGTERM or SIGHUP, `clean_up` runs
// on a thread of its own, and the process then dies of that signal. One that is ignored stays so.
void before_dying_of_interrupt(std::function<void()> clean_up);

}  // namespace plugboard::process
