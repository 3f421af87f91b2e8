#include "plugboard/conformance/probe.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/rpc/peer.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using namespace std::chrono_literals;
using transcript::innermost;
using wire::JsonView;

constexpr std::size_t kMaxKeptBytes = 256 * 1024 * 1024;
constexpr std::size_t kUsualTranscriptBytes = 1024 * 1024;
constexpr std::size_t kEvidenceContext = 200;
constexpr auto kExitPatience = 2s;
// For what a process does in the moment of exiting: flushing its buffers, closing its pipes, ending its children.
constexpr auto kLastMoment = 500ms;

Evidence excerpt(std::string_view bytes, std::optional<std::size_t> offset) {
  std::size_t start = offset.value_or(0) - std::min(offset.value_or(0), kEvidenceContext);
  while (start > 0 && (bytes[start] & 0xc0) == 0x80) --start;
  return {std::string(bytes.substr(start, 2 * kEvidenceContext)),
          offset ? std::optional(*offset - start) : std::nullopt};
}

std::string key_of(const std::string& id) { return transcript::pairing_key({.id = JsonView(id)}); }

}  // namespace

Evidence Message::evidence(JsonView part) const {
  return excerpt(payload,
                 part.present() ? std::optional<std::size_t>(part.raw().data() - payload.data()) : std::nullopt);
}

std::string Message::describe_answer() const {
  return result.present() ? "the result " + describe(result) : "the error " + wire::printable(error.raw(), 1000);
}

Probe::Probe(const Bench& bench)
    : bench_(bench),
      conversation_(bench.suite.make_conversation()),
      decoder_(protocol().framing, protocol().max_message_bytes),
      transcript_{&bench.suite.dialect},
      recorder_(protocol(), [this](transcript::Entry entry) { transcript_.entries.push_back(std::move(entry)); }),
      next_id_(protocol().first_id) {}

Probe::~Probe() {
  child_.reset();
  std::error_code ignored;
  if (!scratch_.empty()) std::filesystem::remove_all(scratch_, ignored);
}

const std::filesystem::path& Probe::scratch() {
  if (scratch_.empty()) {
    std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "plugboard-check-XXXXXX");
    if (!::mkdtemp(name.data())) throw CannotRun("cannot create " + name);
    scratch_ = name;
  }
  return scratch_;
}

void Probe::start() {
  if (child_ || speaker_ == Speaker::offline_transcript) return;
  auto outcome = process::Child::start(*loop_, target().manifest.launch_command(process::inherited_environment()),
                                       bench_.guardian, [this](process::ExitStatus status) { on_exit(status); });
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
  set_up([this] { conversation_->open(*this); });
}

void Probe::set_up(const std::function<void()>& steps) {
  opening_ = true;
  steps();
  opening_ = false;
}

const Message& Probe::keep(std::string payload) {
  Message& message = messages_.emplace_back();
  message.payload = std::move(payload);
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
  note(transcript::Side::host, bytes);
  stdin_->push(std::move(bytes));
}

void Probe::answer(std::string payload) {
  if (speaker_ == Speaker::rule) write(frame(std::move(payload)));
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
  for (const std::string& piece : pieces) {
    write(piece);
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

void Probe::await_all(int patience) {
  for (const auto& [key, request] : requests_) reply_by_key(key, patience);
  check_unbroken();
}

void Probe::check_unbroken() const {
  if (broken_) throw Interrupted(*broken_);
}

bool Probe::wait_for_notification(Duration limit) {
  run_until([this] { return notifications_ > 0 || broken_ || exit_; }, limit);
  return notifications_ > 0;
}

void Probe::wait_until(const std::function<bool()>& done, const std::string& what, int patience) {
  run_until([&] { return done() || broken_ || exit_; }, options().timeout * patience);
  check_unbroken();
  if (!done())
    throw Interrupted{
        fail(fmt::format("it {} without {}{}", exit_ ? exit_->describe() : "stayed silent", what, quote_log()))};
}

const Message& Probe::reply_by_key(const std::string& key, int patience) {
  const Request& request = requests_.at(key);
  const Duration limit = options().timeout * patience;
  run_until([&] { return request.reply || broken_ || exit_ || stdout_closed_; }, limit);
  if (!request.reply) explain_silence(request, limit);
  return *request.reply;
}

const Message* Probe::reply_unless_gone(const std::string& id) {
  const Request& request = requests_.at(key_of(id));
  if (run_until([&] { return request.reply || broken_ || exit_; }, options().timeout)) return request.reply;
  throw Interrupted{fail(fmt::format("it neither answered {} nor exited within {:g} s{}", wire::quote(request.method),
                                     to_seconds(options().timeout), quote_log()))};
}

const Message& Probe::call(std::string_view method, std::string_view params, int patience) {
  return reply_to(request(method, params), patience);
}

const Message& Probe::succeed(std::string_view method, std::string_view params, int patience) {
  const Message& reply = call(method, params, patience);
  if (reply.result.present()) return reply;
  throw Interrupted{fail(fmt::format("it answered {} with {}", wire::quote(method), reply.describe_answer()))};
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
  // A buffered answer comes out when the plugin exits. One that comes earlier was only slow.
  const auto answered = [&] { return request.reply || broken_ || exit_; };
  if (!input_unread && !run_until(answered, kLastMoment / 5)) {
    close_stdin();
    run_until(answered, kLastMoment);
    if (request.reply && request.reply->result.present() && wait_for_exit(kLastMoment / 5)) {
      break_off({kUnflushed, fmt::format("its answer to {} came only when its stdin was closed", method)}, "");
    }
    if (!request.reply) judge_unfinished_output();
  }
  throw broken_ ? Interrupted(*broken_) : Interrupted{fail(std::move(message))};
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

Duration Probe::exit_patience() const { return std::min<Duration>(options().timeout, kExitPatience); }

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

std::string Probe::quote_log() const { return rpc::quote_log(log_); }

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

void Probe::on_output(std::string_view bytes) {
  note(transcript::Side::plugin, bytes);
  while (!broken_) {
    const std::string_view before = bytes;
    const auto event = decoder_.next(bytes);
    if (std::holds_alternative<wire::FrameDecoder::NeedMore>(event)) return;
    if (const auto* finding = std::get_if<wire::Finding>(&event)) return break_off(*finding, before);
    on_frame(std::get<wire::Frame>(event), bytes);
    if (kept_bytes_ > kMaxKeptBytes)
      broken_ = {fail(fmt::format("it floods its stdout: over {} bytes", kMaxKeptBytes))};
  }
}

void Probe::on_log(std::string_view bytes) {
  log_.append(bytes);
  note(transcript::Side::log, bytes);
}

void Probe::on_frame(const wire::Frame& frame, std::string_view following) {
  if (protocol().bad_message == rpc::Protocol::BadMessage::is_skipped && !JsonView(frame.payload).present()) return;
  wire::Envelope envelope;
  if (auto finding = protocol().read(frame, envelope)) {
    const bool may_be_length = has_header(protocol().framing) && finding->code == wire::findings::kBadJson;
    const auto real_cause = may_be_length ? diagnose_bad_payload(frame.payload, following) : std::nullopt;
    return break_off(real_cause.value_or(*finding), frame.payload);
  }
  const Message& message = keep(std::string(frame.payload));
  if (const auto finding = wire::find_unportable(message.payload))
    record({*finding, excerpt(message.payload, finding->offset)});
  const wire::MessageKind kind = innermost(message).kind();
  if (kind == wire::MessageKind::response) return on_response(message);
  kind == wire::MessageKind::request ? requests_received_.push_back(&message) : static_cast<void>(++notifications_);
  conversation_->on_received(*this, message);
}

void Probe::on_response(const Message& response) {
  const auto request = requests_.find(transcript::pairing_key(response));
  if (request == requests_.end()) {
    return break_off({wire::findings::kUnknownId, fmt::format("it sent a response with the id {}, which no request had",
                                                              describe(innermost(response).id))},
                     response, response.id);
  }
  if (request->second.reply) {
    return observe(
        {wire::findings::kAnsweredTwice, fmt::format("it answered {} twice", wire::quote(request->second.method))},
        response, response.id);
  }
  request->second.reply = &response;
  conversation_->on_received(*this, response);
}

void Probe::on_exit(process::ExitStatus status) {
  if (child_) {
    stderr_->drain();
    stdout_->drain();
  }
  recorder_.plugin_exited(status);
  exit_ = status;
  judge_unfinished_output();
}

void Probe::judge_unfinished_output() {
  const auto cut_short = decoder_.finish();
  if (broken_ || !cut_short) return;
  const auto real_cause = diagnose_unfinished_frame(protocol().framing, decoder_.unfinished());
  // A process that is killed, or still runs, has not chosen to stop there.
  if (real_cause || (exit_ && exit_->code)) break_off(real_cause.value_or(*cut_short), decoder_.unfinished());
}

void Probe::observe(wire::Finding finding, const Message& message, JsonView part) {
  record({std::move(finding), message.evidence(part)});
}

void Probe::record(Observation observation) {
  auto& findings = provoked_ ? provoked_findings_ : normal_findings_;
  const auto is_same_kind = [&](const Observation& earlier) {
    return earlier.finding.code == observation.finding.code;
  };
  if (std::ranges::none_of(findings, is_same_kind)) findings.push_back(std::move(observation));
}

void Probe::break_off(wire::Finding finding, const Message& message, JsonView part) {
  if (part.present()) finding.offset = part.raw().data() - message.payload.data();
  break_off(std::move(finding), message.payload);
}

void Probe::break_off(wire::Finding finding, std::string_view bytes) {
  if (broken_) return;
  const Evidence evidence = excerpt(bytes, finding.offset);
  broken_ = Interrupted{fail(rpc::describe(finding), evidence), finding};
  record({std::move(finding), evidence});
}

}  // namespace plugboard::conformance
