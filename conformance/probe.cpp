#include "plugboard/conformance/probe.hpp"

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/process/process_table.hpp"

namespace plugboard::conformance {
namespace {

using transcript::innermost;
using wire::JsonView;

constexpr std::size_t kUsualTranscriptBytes = 1024 * 1024;

}  // namespace

Probe::Probe(const RunContext& run_context)
    : Subject(run_context),
      conversation_(run_context.suite.make_conversation()),
      decoder_(protocol().framing, protocol().max_message_bytes),
      transcript_{&run_context.suite.dialect},
      tap_(protocol(), redactor(), [this](transcript::Entry entry) { keep_entry(std::move(entry)); }) {
  // It takes a wait to find that a plugin ends no lines, so only one conversation does that.
  if (ledger().has(kLineEnded)) read_again_by_braces("");
  // So that no other rule fails because two of its messages share a read.
  if (ledger().has(kJoinedInput)) deliver_ = [this](std::string bytes) { write_pieces({std::move(bytes)}); };
}

void Probe::start() {
  if (process_ || speaker_ == Speaker::offline_transcript) return;
  auto outcome = process::Subprocess::start(*loop_, command_for(target().manifest), run_context().guardian,
                                            {.on_output = [this](std::string_view bytes) { on_output(bytes); },
                                             .on_errors = [this](std::string_view bytes) { on_log(bytes); },
                                             .on_output_end = [this] { stdout_closed_ = true; },
                                             .on_exit = [this](process::ExitStatus status) { on_exit(status); }});
  if (const auto* error = std::get_if<process::LaunchError>(&outcome)) throw CannotRun(redactor().text(error->message));
  process_ = std::get<std::shared_ptr<process::Subprocess>>(std::move(outcome));
  launched_ = Clock::now();
}

void Probe::open() {
  if (is_open_) return;
  is_open_ = true;
  set_up([this] { conversation_->open(*this); });
}

void Probe::collect_strays() {
  provoke();
  collects_strays_ = true;
}

void Probe::set_up(const std::function<void()>& steps) {
  is_setting_up_ = true;
  steps();
  is_setting_up_ = false;
}

Verdict Probe::start_over(const std::function<Verdict(Probe&)>& converse) {
  if (process_) process_->child().reap();
  Probe fresh(run_context());
  Verdict verdict;
  try {
    verdict = converse(fresh);
  } catch (const Interrupted& interrupted) {
    verdict = interrupted.verdict;
  }
  const auto conversation = std::make_shared<const transcript::Transcript>(fresh.transcript());
  for (Observation seen : fresh.normal_findings()) {
    seen.seen_in = conversation;
    record(fresh.redacted(std::move(seen)));
  }
  if (verdict.status == Status::fail && !verdict.seen_in) verdict.seen_in = conversation;
  return fresh.redacted(std::move(verdict));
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
  if (speaks_for_host()) payload = conversation_->with_dialect_members(std::move(payload));
  const Message& message = keep(payload);
  if (const wire::Envelope inner = innermost(message); inner.kind() == wire::MessageKind::request) {
    requests_[transcript::pairing_key(message)] = {inner.method.string(), &message};
    log_since_request_ = {};
  }
  conversation_->on_sent(*this, message);
  return wire::encode_frame(protocol().framing, message.kind(), std::move(payload));
}

void Probe::write(std::string bytes) {
  start();
  if (bytes.empty()) return;
  note(transcript::Side::host, bytes);
  written_bytes_ += bytes.size();
  process_->input().push(std::move(bytes));
}

void Probe::answer(std::string payload) {
  if (speaker_ != Speaker::rule) return;
  if (const JsonView error = JsonView(payload)["error"]; error.present()) last_refusal_ = error["message"].string();
  if (held_answers_) {
    held_answers_->append(frame(std::move(payload)));
    return;
  }
  write(frame(std::move(payload)));
}

void Probe::note(transcript::Side side, std::string_view bytes) {
  if (recorded_bytes_ <= transcript_limit() || options().on_traffic) tap_.wrote(side, bytes);
}

// An entry is counted as it is written out, since that of an empty line is fifty times the line.
void Probe::keep_entry(transcript::Entry entry) {
  trace(entry);
  if (recorded_bytes_ > transcript_limit()) return;
  recorded_bytes_ += entry.to_json().size() + 1;
  if (recorded_bytes_ <= transcript_limit()) transcript_.entries.push_back(std::move(entry));
}

std::size_t Probe::transcript_limit() const { return keeps_whole_transcript_ ? kMaxKeptBytes : kUsualTranscriptBytes; }

transcript::Transcript Probe::transcript() {
  tap_.flush();
  transcript_.stops_early = recorded_bytes_ > transcript_limit();
  return transcript_;
}

void Probe::write_pieces(const std::vector<std::string>& pieces, int patience) {
  if (!pieces.empty()) held_answers_.emplace();
  for (const std::string& piece : pieces) {
    write(piece);
    if (&piece == &pieces.back()) write(*std::exchange(held_answers_, std::nullopt));
    await_start(options().timeout * patience);
    if (!poll_until([this] { return exit_ || broken_ || unread_input() == 0; }, options().timeout * patience))
      throw Interrupted{breakdown("it stopped reading its stdin")};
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

std::string_view Probe::idle_method() const {
  const std::string_view spare = ledger().spare_method();
  return spare.empty() ? run_context().suite.traits.idle_method : spare;
}

std::string Probe::idle_message(const std::string& id, std::string_view params) const {
  return idle_is_shutdown() ? wire::encode_notification(idle_method(), params)
                            : wire::encode_request(id, idle_method(), params);
}

void Probe::close_stdin() {
  start();
  if (process_->input().is_open()) tap_.host_closed_stdin();
  process_->input().finish();
}

void Probe::terminate() {
  start();
  process_->child().terminate();
}

bool Probe::is_busy() const { return process_ && process::is_group_busy(process_->child().pid()); }

void Probe::finish() {
  close_stdin();
  wait_for_exit(exit_patience());
}

void Probe::watch_log_for(const std::string& secret, wire::Finding finding) {
  redactor().learn_from({{"SECRET", secret}});
  watched_secrets_.emplace(secret, std::move(finding));
}

void Probe::on_log(std::string_view bytes) {
  constexpr std::size_t kTailBytes = 4096;
  log_.append(bytes);
  log_since_answer_.append(bytes);
  log_since_request_.append(bytes);
  note(transcript::Side::log, bytes);
  // With the end of the read before, since a secret may lie across two.
  log_tail_ += bytes;
  for (const auto& [secret, finding] : watched_secrets_) {
    const std::size_t at = log_tail_.find(secret);
    if (at != std::string::npos) record({finding, excerpt(log_tail_, at)});
  }
  log_tail_.erase(0, log_tail_.size() - std::min(log_tail_.size(), kTailBytes));
}

}  // namespace plugboard::conformance
