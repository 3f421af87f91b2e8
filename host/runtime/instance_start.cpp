#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/runtime/instance.hpp"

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

Duration Instance::start_timeout() const {
  const dialects::Timeouts& host = services_.options->timeouts;
  // The time for a first start is our own guess, so it yields to the user's option.
  if (manifest().slow_start && host.start) return *host.start;
  if (manifest().timeouts.start) return *manifest().timeouts.start;
  return host.start.value_or(host.call.value_or(*manifest().dialect->timeouts.start));
}

void Instance::watch_start() {
  if (!services_.options->log) return;
  const Duration delay = manifest().slow_start ? 1s : 5s;
  start_timer_.start(delay, [this, since = Clock::now()] { report_waiting(since); });
}

void Instance::report_waiting(Clock::time_point since) {
  std::string message = fmt::format("still starting after {:.0f} s; waiting up to {:g} s (start-timeout)",
                                    to_seconds(Clock::now() - since), to_seconds(start_timeout()));
  if (const auto question = life_->driver->open_question()) {
    message += waits_for_answer(*question);
  } else {
    if (manifest().slow_start) message += ", as " + *manifest().slow_start;
    if (const auto last = life_->log->last_lines(1); !last.empty() && !last.front().empty())
      message += "; its last stderr line: " + wire::printable(last.front(), 300);
  }
  start_timer_.start(kNoticeInterval, [this, since] { report_waiting(since); });
  services_.options->log({LogLevel::info, kWaitingEvent, std::move(message), manifest().id, id_});
}

Failure Instance::Life::explain_start(Failure failure) const {
  if (failure.kind != FailureKind::deadline) return failure;
  const auto question = driver->open_question();
  if (!question) return rpc::with_log(std::move(failure), *log);
  failure.message += waits_for_answer(*question);
  return failure;
}

}  // namespace plugboard::runtime
