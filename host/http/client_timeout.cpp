#include "plugboard/http/client_timeout.hpp"

#include <algorithm>
#include <utility>

namespace plugboard::http {
namespace {

constexpr Duration kSoon = std::chrono::milliseconds(100);
constexpr int kLooksPerLimit = 4;

}  // namespace

ClientTimeout::ClientTimeout(EventLoop& loop, Duration limit, Handlers handlers)
    : limit_(limit), handlers_(std::move(handlers)), watchdog_(loop) {
  watchdog_.start(limit_ / kLooksPerLimit, [this] { look(); });
}

void ClientTimeout::look_soon() {
  if (!std::exchange(looks_soon_, true)) watchdog_.start(std::min(kSoon, limit_ / kLooksPerLimit), [this] { look(); });
}

void ClientTimeout::look() {
  looks_soon_ = false;
  if (handlers_.sees_progress() && deadline_) expect_progress();
  const Duration left = deadline_ ? *deadline_ - Clock::now() : limit_;
  if (left <= Duration::zero()) return handlers_.on_expired();
  watchdog_.start(std::min(left, limit_ / kLooksPerLimit), [this] { look(); });
}

}  // namespace plugboard::http
