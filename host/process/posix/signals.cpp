#include "plugboard/process/signals.hpp"

#include <csignal>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/interrupt.hpp"

namespace plugboard::process {
namespace {

bool is_ignored(int signal) {
  struct sigaction current{};
  ::sigaction(signal, nullptr, &current);
  return current.sa_handler == SIG_IGN;
}

}  // namespace

static_assert(signals::kAbort == SIGABRT && signals::kKill == SIGKILL);

struct StopSignals::State : std::enable_shared_from_this<State> {
  State(EventLoop& loop, std::function<void(int)> handler)
      : signals(loop, SIGINT, SIGTERM), on_signal(std::move(handler)) {}

  void wait() {
    signals.async_wait(while_alive(weak_from_this(), [](State& self, boost::system::error_code error, int signal) {
      if (error) return;
      self.wait();
      self.on_signal(signal);
    }));
  }

  boost::asio::basic_signal_set<EventLoop::executor_type> signals;
  std::function<void(int)> on_signal;
};

StopSignals::StopSignals(EventLoop& loop, std::function<void(int signal)> on_signal)
    : state_(std::make_shared<State>(loop, std::move(on_signal))) {
  if (!is_ignored(SIGHUP)) state_->signals.add(SIGHUP);
  state_->wait();
}

StopSignals::~StopSignals() = default;

bool has_signals() { return true; }

void die_of(int signal) {
  const rlimit no_core_file{};
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  ::_exit(128 + signal);
}

void ignore_signal(int signal) { std::signal(signal, SIG_IGN); }

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name ? "SIG" + std::string(name) : std::to_string(signal);
}

bool is_crash_signal(int signal) {
  return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGFPE || signal == SIGILL;
}

void before_dying_of_interrupt(std::function<void()> clean_up) {
  sigset_t awaited;
  ::sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (!is_ignored(signal)) ::sigaddset(&awaited, signal);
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
