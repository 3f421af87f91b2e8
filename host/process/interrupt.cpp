#include "plugboard/process/interrupt.hpp"

#include <csignal>
#include <thread>

namespace plugboard::process {

void before_dying_of_interrupt(std::function<void()> clean_up) {
  sigset_t awaited;
  ::sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current{};
    ::sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_IGN) ::sigaddset(&awaited, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
  std::thread([awaited, clean_up = std::move(clean_up)] {
    int signal = 0;
    ::sigwait(&awaited, &signal);
    // From here on, a second signal ends the process at once.
    ::pthread_sigmask(SIG_UNBLOCK, &awaited, nullptr);
    clean_up();
    std::raise(signal);
  }).detach();
}

}  // namespace plugboard::process
