#include "plugboard/process/guardian_keeper.hpp"

#include <system_error>

#include <fcntl.h>

namespace plugboard::process {
namespace {

constexpr auto kTryAgain = std::chrono::seconds(1);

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
}

void GuardianKeeper::replace() {
  death_.reset();
  guardian_->end_process();
  try {
    guardian_->start_process();
  } catch (const std::system_error& error) {
    next_try_.start(kTryAgain, [this] { replace(); });
    return on_news_(std::string("the guardian process was killed, and has no successor yet: ") + error.what());
  }
  watch();
  on_news_("the guardian process was killed; a new one has taken over");
}

}  // namespace plugboard::process
