#include "plugboard/process/guardian_keeper.hpp"

#include <csignal>
#include <system_error>

#include <fcntl.h>

#include "plugboard/process/memory_budget.hpp"

namespace plugboard::process {
namespace {

constexpr auto kTryAgain = std::chrono::seconds(1);
constexpr auto kQuietTime = std::chrono::seconds(3);
constexpr std::size_t kMostBytesWhenQuiet = 8 * 1024 * 1024;

bool uses_much_memory(EventLoop& loop) { return MemoryBudget::of(loop)->used() > kMostBytesWhenQuiet; }

}  // namespace

GuardianKeeper::GuardianKeeper(EventLoop& loop, std::shared_ptr<Guardian> guardian,
                               std::function<void(std::string)> on_news)
    : loop_(loop), guardian_(std::move(guardian)), on_news_(std::move(on_news)), next_try_(loop) {
  watch();
}

// The guardian never writes, so its socket becomes readable only at its death.
void GuardianKeeper::watch() {
  const auto replace_soon = [this] { next_try_.start(Duration::zero(), [this] { replace(); }); };
  if (!guardian_->socket_) return replace_soon();
  Descriptor socket(::fcntl(guardian_->socket_.get(), F_DUPFD_CLOEXEC, 0));
  if (!socket) return next_try_.start(kTryAgain, [this] { watch(); });
  death_ = std::make_unique<Watch>(loop_, std::move(socket), Watch::For::reading, replace_soon);
  death_->arm();
  if (guardian_->shares_much_memory_) next_try_.start(kQuietTime, [this] { renew_if_quiet(); });
}

// A fork keeps all the memory that we had, so one made under load gives way to one made without.
void GuardianKeeper::renew_if_quiet() {
  if (uses_much_memory(loop_)) return next_try_.start(kQuietTime, [this] { renew_if_quiet(); });
  ::kill(guardian_->pid_, SIGKILL);
  try_to_replace();
}

bool GuardianKeeper::try_to_replace() {
  death_.reset();
  guardian_->end_process();
  try {
    guardian_->start_process();
  } catch (const std::system_error& error) {
    next_try_.start(kTryAgain, [this] { replace(); });
    on_news_(std::string("the guardian process has ended, and has no successor yet: ") + error.what());
    return false;
  }
  guardian_->shares_much_memory_ = uses_much_memory(loop_);
  watch();
  return true;
}

void GuardianKeeper::replace() {
  if (try_to_replace()) on_news_("the guardian process was killed; a new one has taken over");
}

}  // namespace plugboard::process
