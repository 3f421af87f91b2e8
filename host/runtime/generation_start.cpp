#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/runtime/generation.hpp"

// How long a start may take, and what the user is told while it lasts.
namespace plugboard::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto kNoticeInterval = 15s;

std::string waits_for_answer(std::string_view question) {
  return fmt::format("; it seems to wait for an answer, which no host gives ({}): run its command once in a terminal",
                     question);
}

}  // namespace

Duration Generation::start_timeout() const {
  const dialects::Timeouts& host = services_.options->timeouts;
  // The time for a first start is our own guess, so it yields to the user's option.
  if (manifest_->slow_start && host.start) return *host.start;
  if (manifest_->timeouts.start) return *manifest_->timeouts.start;
  return host.start.value_or(host.call.value_or(*manifest_->dialect->timeouts.start));
}

void Generation::watch_start() {
  if (!services_.options->log) return;
  const Duration delay = manifest_->slow_start ? 1s : 5s;
  start_timer_.start(
      delay, while_alive(weak_from_this(), [since = Clock::now()](Generation& self) { self.report_waiting(since); }));
}

void Generation::report_waiting(Clock::time_point since) {
  std::string message = fmt::format("still starting after {:.0f} s; waiting up to {:g} s (start-timeout)",
                                    to_seconds(Clock::now() - since), to_seconds(start_timeout()));
  if (const auto question = driver_->open_question()) {
    message += waits_for_answer(*question);
  } else {
    if (manifest_->slow_start) message += ", as " + *manifest_->slow_start;
    if (const auto last = log_->last_lines(1); !last.empty() && !last.front().empty())
      message += "; its last stderr line: " + wire::printable(last.front(), 300);
  }
  start_timer_.start(kNoticeInterval,
                     while_alive(weak_from_this(), [since](Generation& self) { self.report_waiting(since); }));
  services_.options->log({LogLevel::info, kWaitingEvent, std::move(message), manifest_->id, instance_id_});
}

Failure Generation::explain_start(Failure failure) const {
  if (failure.kind != FailureKind::deadline) return failure;
  if (const auto question = driver_->open_question()) failure.message += waits_for_answer(*question);
  return failure;
}

}  // namespace plugboard::runtime
