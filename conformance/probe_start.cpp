#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "plugboard/conformance/log_lines.hpp"
#include "plugboard/conformance/machine.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/process/diagnosis.hpp"

// A plugin has started once it reads its stdin or sends a message. Until then nothing that happens is its fault.
namespace plugboard::conformance {
namespace {

// In timeouts.
constexpr int kFirstStartPatience = 6;
constexpr int kInstallPatience = 30;

std::string as_block(const LogLines& lines) {
  return lines.empty() ? "" : fmt::format("\nIts stderr:\n  {}", fmt::join(lines, "\n  "));
}

bool offers_choice(std::string_view question) {
  return boost::icontains(question, "y/n") || boost::icontains(question, "yes/no") || boost::contains(question, "(y)");
}

}  // namespace

Duration Probe::start_allowance(Duration limit) const {
  if (const auto first = ledger().first_start()) return limit + 2 * *first;
  const dialects::Manifest& manifest = target().manifest;
  return std::max({limit, manifest.timeouts.start.value_or(limit),
                   options().timeout * (manifest.slow_start ? kInstallPatience : kFirstStartPatience)});
}

void Probe::await_start(Duration limit) {
  if (has_started_ || written_bytes_ == 0) return;
  const auto is_over = [this] { return has_spoken_ || broken_ || exit_ || unread_input() < written_bytes_; };
  const bool is_first = !ledger().first_start();
  const Duration allowance = start_allowance(limit);
  const auto deadline = Clock::now() + allowance;
  const bool is_slow = !poll_until(is_over, std::min<Duration>(allowance, kSuspiciousSilence));
  if (is_slow && is_first && options().on_notice && allowance > kSuspiciousSilence) {
    options().on_notice(redactor().text(fmt::format("waiting for {} to start, for up to {:g} s{}", target().manifest.id,
                                                    to_seconds(allowance), quote_log())));
  }
  while (!is_over() && Clock::now() < deadline) {
    // It has not read its stdin, so a line that merely ends in a question mark may be one that it answers itself.
    refuse_if_it_asks(Questions::choices);
    poll_until(is_over, std::min<Duration>(deadline - Clock::now(), kSuspiciousSilence));
  }
  has_started_ = is_over();
  if (has_started_) return;
  if (!is_first) throw Interrupted{gap("a later start was slow; give it more time with --timeout")};
  refuse_if_it_asks();
  throw CannotRun(redactor().text(fmt::format(
      "could not check {}: after {:g} s it had not yet read its stdin; if it is still starting, give it more time with "
      "--timeout{}",
      target().manifest.id, to_seconds(allowance), as_block(relevant_lines(log_)))));
}

void Probe::refuse_if_it_asks(Questions which) const {
  for (const std::string_view output : {std::string_view(early_output_), std::string_view(log_tail_)}) {
    // A choice is a question even if a line end follows it.
    auto question = process::unfinished_question(output.substr(0, output.find_last_not_of("\r\n") + 1));
    if (!question || !offers_choice(*question))
      question = which == Questions::any ? process::unfinished_question(output) : std::nullopt;
    if (!question) continue;
    throw CannotRun(redactor().text(fmt::format(
        "could not check {}: it waits for an answer to {}, which no host can give; run its command once by hand, or "
        "add the option that makes it go on unasked",
        target().manifest.id, wire::quote(boost::trim_copy(std::string(*question)), 300))));
  }
}

void Probe::refuse_if_it_cannot_start() const {
  if (is_offline() || ledger().first_start()) return;
  refuse_if_it_asks();
  if (!exit_) return;
  const LogLines lines = relevant_lines(log_);
  // A shell gives these for a program that it cannot run or find.
  const bool lacks_program = exit_->code == 126 || exit_->code == 127;
  const auto lack = lacks_program ? machine_trouble("command not found") : machine_trouble(final_output_in(lines));
  if (!lack) return;
  throw CannotRun(redactor().text(fmt::format("could not check {}: it {} at its start, and seems to need {}{}",
                                              target().manifest.id, exit_->describe(), *lack, as_block(lines))));
}

// Closing stdin shows at once whether an answer is stuck in a buffer, but would spoil the conversation with a plugin
// that is merely slow. So it is tried on a second process.
void Probe::look_for_unflushed_greeting(const std::function<bool()>& is_over) {
  refuse_if_it_asks();
  if (ledger().first_start() || is_offline() || is_busy()) return;
  Probe second(run_context());
  second.set_speaker(Speaker::transcript);
  for (const Message& message : messages_) second.write(second.frame(message.payload));
  second.close_stdin();
  poll_until([&] { return is_over() || second.wait_for_exit(std::chrono::milliseconds(1)); },
             Clock::now() - launched_ + kSuspiciousSilence);

  const auto is_answered = [](const auto& entry) { return entry.second.is_really_answered(); };
  if (!second.exit_ || !second.has_spoken_ || !std::ranges::all_of(second.requests_, is_answered)) return;
  if (run_until(is_over, kLastMoment) || is_busy()) return;
  break_off({kUnflushed, "its first message comes only when its stdin is closed"}, "");
}

}  // namespace plugboard::conformance
