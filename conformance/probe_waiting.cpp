#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/log_lines.hpp"
#include "plugboard/conformance/machine.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/process/process_table.hpp"
#include "plugboard/process/signals.hpp"

namespace plugboard::conformance {
namespace {

using namespace std::chrono_literals;

std::string key_of(const std::string& id) { return transcript::pairing_key({.id = wire::JsonView(id)}); }

}  // namespace

bool Probe::run_until(const std::function<bool()>& done, Duration limit) {
  start();
  return process::run_until(*loop_, done, limit);
}

// For what gives no event, such as a pipe becoming empty.
bool Probe::poll_until(const std::function<bool()>& done, Duration limit) {
  for (const auto started = Clock::now(); Clock::now() < started + limit;) {
    if (run_until(done, std::clamp<Duration>((Clock::now() - started) / 20, 100us, 20ms))) return true;
  }
  return done();
}

bool Probe::happens_within(const std::function<bool()>& done, Duration limit) {
  await_start(std::max(limit, options().timeout));
  run_until([&] { return done() || broken_ || exit_; }, limit);
  return done();
}

// If so, more waiting cannot help. A plugin that has called its host may be waiting for what that sets going.
bool Probe::only_waits_for_input() {
  const auto is_blocked = [this] {
    return requests_received_.empty() && unread_input() == 0 &&
           process::is_group_blocked_on_stdin(process_->child().pid());
  };
  if (!process_ || !is_blocked()) return false;
  // What it wrote just before may still be in the pipe.
  run_until([] { return false; }, 20ms);
  return is_blocked();
}

std::string Probe::describe_wait(Duration limit) {
  if (only_waits_for_input()) return "before it went back to reading its stdin";
  const Duration timeout = options().timeout;
  const std::string multiple = limit == timeout ? "" : fmt::format("{} times ", limit / timeout);
  return fmt::format("within {:g} s ({}--timeout){}", to_seconds(limit), multiple,
                     has_spoken_ ? "" : ", which you can raise if it is still starting");
}

// What is awaited may have been written with no line end or a wrong length, or may be stuck in a buffer.
void Probe::look_into_silence(const std::function<bool()>& is_over) {
  const std::string unfinished(decoder_.unfinished());
  const auto finding = diagnose_unfinished_frame(protocol().framing, unfinished);
  if (!finding) {
    if (!has_spoken_) look_for_unflushed_greeting(is_over);
  } else if (finding->code == kLineEnded) {
    record({*finding, excerpt(unfinished, finding->offset)});
    ledger().note(kLineEnded);
    read_again_by_braces(unfinished);
    decode("");
  } else {
    break_off(*finding, unfinished);
  }
}

// For what the plugin owes. True if that came, or the conversation is over.
bool Probe::await(const std::function<bool()>& done, Duration limit) {
  const auto is_over = [&] { return done() || broken_ || exit_; };
  await_start(limit);
  // The start of a plugin that speaks first cannot be told from its silence.
  if (!has_started_ && !has_spoken_) limit += 2 * ledger().first_start().value_or(0s);
  const auto deadline = Clock::now() + limit;
  if (!run_until(is_over, std::min<Duration>(limit, kSuspiciousSilence))) look_into_silence(is_over);
  while (!is_over() && Clock::now() < deadline && !only_waits_for_input())
    run_until(is_over, std::min<Duration>(deadline - Clock::now(), kSuspiciousSilence));
  if (!has_spoken_ && !broken_) refuse_if_it_cannot_start();
  return is_over();
}

const Message& Probe::reply_to(const std::string& id, int patience) { return reply_by_key(key_of(id), patience); }

const Message* Probe::reply_so_far(const std::string& id) const { return requests_.at(key_of(id)).reply; }

bool Probe::answers_within(const std::string& id, Duration limit) {
  return happens_within([&] { return reply_so_far(id) != nullptr; }, limit);
}

const Message& Probe::reply_by_key(const std::string& key, int patience) {
  const Request& request = requests_.at(key);
  const Duration limit = options().timeout * patience;
  await([&] { return request.reply || stdout_closed_; }, limit);
  if (!request.reply) explain_silence(request, limit);
  return *request.reply;
}

const Message* Probe::reply_unless_gone(const std::string& id, int patience) {
  const Request& request = requests_.at(key_of(id));
  if (await([&] { return request.reply != nullptr; }, options().timeout * patience)) return request.reply;
  throw Interrupted{breakdown(fmt::format("it neither answered {} nor exited within {:g} s",
                                          wire::quote(request.method), to_seconds(options().timeout * patience)))};
}

const Message& Probe::call(std::string_view method, std::string_view params, int patience) {
  return reply_to(request(method, params), patience);
}

const Message& Probe::succeed(std::string_view method, std::string_view params, int patience) {
  const Message& reply = call(method, params, patience);
  if (reply.result.present()) return reply;
  if (refuses_version(reply.error.raw())) {
    throw Interrupted{gap(fmt::format("it speaks another version of the protocol than the checker: {}",
                                      wire::quote(reply.error["message"].string(), 200)))};
  }
  Verdict refused = expect_answer(false, wire::quote(method), reply);
  refused.log = traceback_of_request();
  throw Interrupted{refused};
}

void Probe::await_idle(const std::string& id, int patience) {
  if (!idle_is_shutdown()) {
    reply_to(id, patience);
    return;
  }
  wait_until([this] { return exit_ && exit_->code == 0; }, fmt::format("obeying {}", idle_method()), patience);
}

void Probe::round_trip() {
  const std::string id = next_id();
  deliver_(frame(idle_message(id)));
  await_idle(id);
}

void Probe::catch_up() {
  if (!idle_is_shutdown()) answers_within(request(idle_method(), "{}"), exit_patience());
  check_unbroken();
}

void Probe::expect_no_answer(wire::JsonView id) {
  const auto request = requests_.find(transcript::pairing_key({.id = id}));
  if (request != requests_.end()) request->second.needs_answer = false;
}

const Message* Probe::oldest_unanswered() const {
  const Message* oldest = nullptr;
  for (const auto& [key, request] : requests_) {
    if (request.needs_answer && !request.reply && (!oldest || request.sent->number < oldest->number))
      oldest = request.sent;
  }
  return oldest;
}

void Probe::await_all(int patience) {
  for (const auto& [key, request] : requests_) {
    if (request.needs_answer) reply_by_key(key, patience);
  }
  check_unbroken();
}

void Probe::check_unbroken() const {
  if (broken_) throw Interrupted(*broken_);
}

bool Probe::wait_for_notification(Duration limit) {
  return happens_within([this] { return notifications_ > 0; }, limit);
}

void Probe::wait_until(const std::function<bool()>& done, const std::string& what, int patience) {
  await(done, options().timeout * patience);
  check_unbroken();
  if (done()) return;
  const Verdict failure = breakdown(
      exit_ ? fmt::format("it {} without {}", exit_->describe(), what)
            : fmt::format("it did not get as far as {} {}", what, describe_wait(options().timeout * patience)));
  if (!exit_ && !has_spoken_) look_for_unflushed_output(done, what);
  check_unbroken();
  throw Interrupted{failure};
}

void Probe::explain_silence(const Request& request, Duration waited) {
  const std::string method = wire::quote(request.method);
  if (stdout_closed_ && !broken_) wait_for_exit(kLastMoment);
  check_unbroken();
  if (!has_spoken_) refuse_if_it_cannot_start();
  if (exit_) throw Interrupted{breakdown(fmt::format("it {} without answering {}", exit_->describe(), method))};
  if (stdout_closed_) throw Interrupted{breakdown(fmt::format("it closed its stdout without answering {}", method))};

  if (!ledger().first_start() && is_busy())
    throw Interrupted{gap(fmt::format("it was still at work on {}; give it more time with --timeout", method))};

  const bool input_unread = unread_input() > 0;
  std::string message = fmt::format("it did not answer {} {}", method, describe_wait(waited));
  if (input_unread) message += ", and has not read all that it was sent";
  if (!decoder_.unfinished().empty()) message += "; its output stops at " + wire::quote(decoder_.unfinished());
  Verdict failure = breakdown(message);
  failure.about = request.sent->as_culprit();
  const auto is_answered = [&] { return request.is_really_answered(); };
  // The end of input also wakes a handler that waits for an answer from its host.
  if (!input_unread && requests_received_.empty()) look_for_unflushed_output(is_answered, "answering " + method);
  check_unbroken();
  throw Interrupted{failure};
}

// A buffered message comes out when the plugin exits. One that comes earlier was only slow.
void Probe::look_for_unflushed_output(const std::function<bool()>& has_come, const std::string& what) {
  if (happens_within(has_come, kLastMoment / 5) || is_busy()) return;
  close_stdin();
  if (!happens_within(has_come, kLastMoment)) return judge_unfinished_output();
  if (wait_for_exit(kLastMoment / 5))
    break_off({kUnflushed, fmt::format("it got as far as {} only when its stdin was closed", what)}, "");
}

std::optional<process::ExitStatus> Probe::wait_for_exit(Duration limit) {
  run_until([this] { return exit_.has_value(); }, limit);
  return exit_;
}

std::vector<std::string> Probe::survivors() {
  const auto deadline = Clock::now() + exit_patience();
  std::vector<std::string> left = process_->child().others_in_group();
  // Processes that are not our children give no event when they end.
  while (!left.empty() && Clock::now() < deadline) {
    run_until([] { return false; }, 10ms);
    left = process_->child().others_in_group();
  }
  return left;
}

Ending Probe::ending() const {
  const bool has_thrown = !traceback_in(relevant_lines(log_since_answer_)).empty();
  if (exit_ && exit_->signal && process::is_crash_signal(*exit_->signal)) return Ending::crash;
  if (exit_) return has_thrown && exit_->code ? Ending::exception_then_exit : Ending::exit;
  if (has_thrown) return Ending::exception_then_silence;
  return has_spoken_ && process_ && unread_input() > 0 ? Ending::unread_input : Ending::silence;
}

Verdict Probe::breakdown(const std::string& message) const {
  // A plugin may give up its handshake for want of something, but must outlive a call that fails.
  if (is_setting_up_ && exit_) {
    const auto lack = machine_trouble(final_output_in(relevant_lines(log_since_answer_)));
    if (lack) return gap(fmt::format("it needs {}{}", *lack, quote_log()));
  }
  const bool wrote_text = !has_spoken_ && !early_output_.empty() && (stray_text_ || exit_);
  Verdict verdict =
      fail(message + (wrote_text ? "; on stdout it wrote " + wire::quote(early_output_, 300) : "") + quote_log());
  verdict.ending = ending();
  verdict.signs = signs_in(headline_of(relevant_lines(log_since_answer_)));
  if (wrote_text) verdict.signs.merge(signs_in(early_output_));
  if (exit_ && exit_->code == 0) verdict.signs.insert(signs::kExitedWithZero);
  verdict.log = relevant_lines(exit_ ? log_ : log_since_answer_);
  return verdict;
}

std::vector<std::string> Probe::traceback_of_request() {
  // It has another pipe than the answer, which may have been read first.
  if (process_ && !exit_) process_->errors().catch_up();
  const LogLines lines = relevant_lines(log_since_request_);
  return traceback_in(lines).empty() ? LogLines() : lines;
}

std::string Probe::quote_log() const {
  std::string text;
  if (!last_refusal_.empty()) text = "; a request of its own had been refused with " + wire::quote(last_refusal_, 200);
  return text + quote_headline(relevant_lines(log_since_answer_));
}

}  // namespace plugboard::conformance
