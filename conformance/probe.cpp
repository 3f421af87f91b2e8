#include "plugboard/conformance/probe.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/rpc/peer.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using namespace std::chrono_literals;
using transcript::innermost;
using wire::JsonView;

constexpr std::size_t kUsualTranscriptBytes = 1024 * 1024;
// For what a process does in the moment of exiting: flushing its buffers, closing its pipes, ending its children.
constexpr auto kLastMoment = 500ms;

std::string key_of(const std::string& id) { return transcript::pairing_key({.id = JsonView(id)}); }

}  // namespace

SafeCall Conversation::echo_request(Probe& plugin, std::string_view text) {
  plugin.open();
  // Most plugins name the method that they did not find.
  return {fmt::format("{}-{}", kUnknownMethod, text), "{}"};
}

Probe::Probe(const Bench& bench)
    : Subject(bench),
      conversation_(bench.suite.make_conversation()),
      decoder_(protocol().framing, protocol().max_message_bytes),
      transcript_{&bench.suite.dialect},
      recorder_(protocol(), redactor(),
                [this](transcript::Entry entry) { transcript_.entries.push_back(std::move(entry)); }) {}

Probe::~Probe() { child_.reset(); }

void Probe::start() {
  if (child_ || speaker_ == Speaker::offline_transcript) return;
  auto outcome = process::Child::start(*loop_, target().manifest.launch_command(process::inherited_environment()),
                                       bench().guardian, [this](process::ExitStatus status) { on_exit(status); });
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) throw CannotRun(error->message);
  auto& [child, pipes] = std::get<process::Child::Started>(outcome);
  child_ = std::move(child);
  stdin_.emplace(*loop_, std::move(pipes.input), nullptr);
  stdout_.emplace(
      *loop_, std::move(pipes.output), [this](std::string_view bytes) { on_output(bytes); },
      [this] { stdout_closed_ = true; });
  stderr_.emplace(*loop_, std::move(pipes.error), [this](std::string_view bytes) { on_log(bytes); }, nullptr);
}

void Probe::open() {
  if (!std::exchange(is_open_, true)) set_up([this] { conversation_->open(*this); });
}

void Probe::collect_strays() {
  provoke();
  collects_strays_ = true;
}

void Probe::set_up(const std::function<void()>& steps) {
  opening_ = true;
  steps();
  opening_ = false;
}

const Message& Probe::keep(std::string payload) {
  Message& message = messages_.emplace_back();
  message.payload = std::move(payload);
  message.number = messages_.size();
  std::ignore = wire::parse_envelope(message.payload, {.max_depth = 1024}, message);
  kept_bytes_ += sizeof message + message.payload.size();
  return message;
}

std::string Probe::frame(std::string payload) {
  const Message& message = keep(payload);
  if (const wire::Envelope inner = innermost(message); inner.kind() == wire::MessageKind::request) {
    requests_[transcript::pairing_key(message)] = {inner.method.string()};
  }
  conversation_->on_sent(*this, message);
  return wire::encode_frame(protocol().framing, message.kind(), std::move(payload));
}

void Probe::write(std::string bytes) {
  start();
  if (bytes.empty()) return;
  note(transcript::Side::host, bytes);
  stdin_->push(std::move(bytes));
}

void Probe::answer(std::string payload) {
  if (speaker_ != Speaker::rule) return;
  if (const JsonView error = JsonView(payload)["error"]; error.present()) last_refusal_ = error["message"].string();
  if (held_answers_) return static_cast<void>(held_answers_->append(frame(std::move(payload))));
  write(frame(std::move(payload)));
}

void Probe::note(transcript::Side side, std::string_view bytes) {
  recorded_bytes_ += bytes.size();
  if (recorded_bytes_ <= (keeps_whole_transcript_ ? kMaxKeptBytes : kUsualTranscriptBytes))
    recorder_.wrote(side, bytes);
}

transcript::Transcript Probe::transcript() {
  recorder_.flush();
  return transcript_;
}

void Probe::write_pieces(const std::vector<std::string>& pieces, int patience) {
  if (!pieces.empty()) held_answers_.emplace();
  for (const std::string& piece : pieces) {
    write(piece);
    if (&piece == &pieces.back()) write(*std::exchange(held_answers_, std::nullopt));
    const auto is_taken = [this] { return exit_ || broken_ || stdin_->queued_bytes() + stdin_->unread_bytes() == 0; };
    if (!poll_until(is_taken, options().timeout * patience))
      throw Interrupted{fail("it stopped reading its stdin" + quote_log())};
  }
}

std::string Probe::request(std::string_view method, std::string_view params) {
  std::string id = next_id();
  deliver_(frame(wire::encode_request(id, method, params)));
  return id;
}

void Probe::notify(std::string_view method, std::string_view params) {
  deliver_(frame(wire::encode_notification(method, params)));
}

const Message& Probe::reply_to(const std::string& id, int patience) { return reply_by_key(key_of(id), patience); }

bool Probe::answers_within(const std::string& id, Duration limit) {
  return happens_within([&] { return reply_so_far(id) != nullptr; }, limit);
}

void Probe::catch_up() {
  const std::string id = request(idle_method(), "{}");
  answers_within(id, exit_patience());
  check_unbroken();
}

const Message* Probe::reply_so_far(const std::string& id) const { return requests_.at(key_of(id)).reply; }

void Probe::await_all(int patience) {
  for (const auto& [key, request] : requests_) reply_by_key(key, patience);
  check_unbroken();
}

void Probe::check_unbroken() const {
  if (broken_) throw Interrupted(*broken_);
}

bool Probe::happens_within(const std::function<bool()>& done, Duration limit) {
  run_until([&] { return done() || broken_ || exit_; }, limit);
  return done();
}

bool Probe::wait_for_notification(Duration limit) {
  return happens_within([this] { return notifications_ > 0; }, limit);
}

void Probe::wait_until(const std::function<bool()>& done, const std::string& what, int patience) {
  if (!happens_within(done, options().timeout * patience) && !broken_) {
    const std::string how =
        exit_ ? exit_->describe() : fmt::format("went {:g} s (--timeout)", to_seconds(options().timeout * patience));
    if (!exit_ && !has_spoken_) look_for_unflushed_output(done, what);
    check_unbroken();
    throw Interrupted{fail(fmt::format("it {} without {}{}", how, what, quote_log()))};
  }
  check_unbroken();
}

const Message& Probe::reply_by_key(const std::string& key, int patience) {
  const Request& request = requests_.at(key);
  const Duration limit = options().timeout * patience;
  run_until([&] { return request.reply || broken_ || exit_ || stdout_closed_; }, limit);
  if (!request.reply) explain_silence(request, limit);
  return *request.reply;
}

const Message* Probe::reply_unless_gone(const std::string& id, int patience) {
  const Request& request = requests_.at(key_of(id));
  if (run_until([&] { return request.reply || broken_ || exit_; }, options().timeout * patience)) return request.reply;
  throw Interrupted{fail(fmt::format("it neither answered {} nor exited within {:g} s{}", wire::quote(request.method),
                                     to_seconds(options().timeout * patience), quote_log()))};
}

const Message& Probe::call(std::string_view method, std::string_view params, int patience) {
  return reply_to(request(method, params), patience);
}

const Message& Probe::succeed(std::string_view method, std::string_view params, int patience) {
  const Message& reply = call(method, params, patience);
  if (reply.result.present()) return reply;
  throw Interrupted{expect_answer(false, wire::quote(method), reply)};
}

void Probe::explain_silence(const Request& request, Duration waited) {
  const std::string method = wire::quote(request.method);
  if (stdout_closed_ && !broken_) wait_for_exit(kLastMoment);
  if (broken_) throw Interrupted(*broken_);
  if (exit_)
    throw Interrupted{fail(fmt::format("it {} without answering {}{}", exit_->describe(), method, quote_log()))};
  if (stdout_closed_)
    throw Interrupted{fail(fmt::format("it closed its stdout without answering {}{}", method, quote_log()))};

  const bool input_unread = stdin_->queued_bytes() + stdin_->unread_bytes() > 0;
  std::string message = fmt::format("it did not answer {} within {:g} s (--timeout)", method, to_seconds(waited));
  if (input_unread) message += ", and has not read all of the request";
  if (!decoder_.unfinished().empty()) message += "; its output stops in the middle of a message";
  message += quote_log();
  // Any other error may be how it gives up a call at the end of its input.
  const auto is_answered = [&] {
    return request.reply &&
           (request.reply->result.present() || request.reply->is_error(wire::error_codes::kMethodNotFound));
  };
  if (!input_unread) look_for_unflushed_output(is_answered, "answering " + method);
  throw broken_ ? Interrupted(*broken_) : Interrupted{fail(std::move(message))};
}

// A buffered message comes out when the plugin exits. One that comes earlier was only slow.
void Probe::look_for_unflushed_output(const std::function<bool()>& has_come, const std::string& what) {
  if (happens_within(has_come, kLastMoment / 5)) return;
  close_stdin();
  if (!happens_within(has_come, kLastMoment)) return judge_unfinished_output();
  if (wait_for_exit(kLastMoment / 5))
    break_off({kUnflushed, fmt::format("it got as far as {} only when its stdin was closed", what)}, "");
}

void Probe::close_stdin() {
  start();
  if (stdin_->is_open()) recorder_.host_closed_stdin();
  stdin_->finish();
}

void Probe::terminate() { child_->terminate(); }

std::optional<process::ExitStatus> Probe::wait_for_exit(Duration limit) {
  run_until([this] { return exit_.has_value(); }, limit);
  return exit_;
}

std::vector<std::string> Probe::survivors() {
  std::vector<std::string> left;
  const auto deadline = Clock::now() + exit_patience();
  // Processes that are not our children give no event when they end.
  while (!(left = child_->others_in_group()).empty() && Clock::now() < deadline) run_until([] { return false; }, 10ms);
  return left;
}

void Probe::finish() {
  close_stdin();
  wait_for_exit(exit_patience());
}

std::string Probe::quote_log() const {
  return (last_refusal_.empty() ? ""
                                : "; a request of its own had been refused with " + wire::quote(last_refusal_, 200)) +
         rpc::quote_log(log_);
}

bool Probe::has_logged(std::string_view text) const {
  return std::ranges::any_of(log_.last_lines(),
                             [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

bool Probe::run_until(const std::function<bool()>& done, Duration limit) {
  start();
  return process::run_until(*loop_, done, limit);
}

// For what gives no event, such as a pipe becoming empty.
bool Probe::poll_until(const std::function<bool()>& done, Duration limit) {
  for (const auto deadline = Clock::now() + limit; Clock::now() < deadline;) {
    if (run_until(done, 100us)) return true;
  }
  return false;
}

}  // namespace plugboard::conformance
