#include "plugboard/process/signals.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/interrupt.hpp"
#include "plugboard/process/windows/exit_codes.hpp"

// The console's events stand in for signals. Windows calls each handler on a new thread, the newest handler first.
namespace plugboard::process {
namespace {

// Ctrl-Break, a closed window and a shutdown all ask for a stop.
int signal_for(DWORD event) { return event == CTRL_C_EVENT ? SIGINT : SIGTERM; }

bool ends_process_at_return(DWORD event) { return event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT; }

}  // namespace

struct StopSignals::State : std::enable_shared_from_this<State> {
  struct Listeners {
    std::mutex mutex;
    std::set<State*> all;
  };

  State(EventLoop& owner, std::function<void(int)> handler) : loop(owner), on_signal(std::move(handler)) {}

  // Never destroyed, since an event may come while the process exits.
  static Listeners& listeners() {
    static auto* const shared = new Listeners;
    return *shared;
  }

  static bool tell_all(int signal) {
    const std::lock_guard lock(listeners().mutex);
    for (State* const state : listeners().all)
      post(state->loop, while_alive(state->weak_from_this(), [signal](State& self) { self.on_signal(signal); }));
    return !listeners().all.empty();
  }

  static BOOL WINAPI on_event(DWORD event) {
    if (!tell_all(signal_for(event))) return FALSE;
    // That leaves the loop the few seconds that Windows grants.
    if (ends_process_at_return(event)) ::Sleep(INFINITE);
    return TRUE;
  }

  EventLoop& loop;
  std::function<void(int)> on_signal;
};

StopSignals::StopSignals(EventLoop& loop, std::function<void(int signal)> on_signal)
    : state_(std::make_shared<State>(loop, std::move(on_signal))) {
  static std::once_flag once;
  std::call_once(once, [] { ::SetConsoleCtrlHandler(State::on_event, TRUE); });
  const std::lock_guard lock(State::listeners().mutex);
  State::listeners().all.insert(state_.get());
}

StopSignals::~StopSignals() {
  const std::lock_guard lock(State::listeners().mutex);
  State::listeners().all.erase(state_.get());
}

bool has_signals() { return false; }

void die_of(int signal) {
  ::TerminateProcess(::GetCurrentProcess(), exit_code_for(signal));
  std::abort();
}

void ignore_signal(int signal) {
  static std::atomic<unsigned> ignored = 0;
  const PHANDLER_ROUTINE swallow = [](DWORD event) -> BOOL { return ((ignored >> signal_for(event)) & 1U) != 0; };
  if (ignored.fetch_or(1U << signal) == 0) ::SetConsoleCtrlHandler(swallow, TRUE);
}

void before_dying_of_interrupt(std::function<void()> clean_up) {
  static std::atomic<std::function<void()>*> pending = nullptr;
  pending = new std::function(std::move(clean_up));
  // A second event finds nothing to do, and ends the process at once.
  const PHANDLER_ROUTINE clean_up_and_die = [](DWORD event) -> BOOL {
    if (const auto* const work = pending.exchange(nullptr)) (*work)();
    die_of(signal_for(event));
  };
  ::SetConsoleCtrlHandler(clean_up_and_die, TRUE);
}

}  // namespace plugboard::process
