#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/repair.hpp"
#include "plugboard/conformance/stream_diagnosis.hpp"

namespace plugboard::conformance {

using transcript::innermost;
using wire::JsonView;

void Probe::on_output(std::string_view bytes) {
  constexpr std::size_t kEarlyBytes = 1024;
  note(transcript::Side::plugin, bytes);
  if (!has_spoken_) {
    early_output_ += bytes;
    early_output_.erase(0, early_output_.size() - std::min(early_output_.size(), kEarlyBytes));
    if (const auto finding = diagnose_utf16(early_output_)) return break_off(*finding, early_output_);
  }
  decode(bytes);
}

void Probe::decode(std::string_view bytes) {
  const bool is_framed = has_header(protocol().framing);
  std::string joined;
  while (!broken_) {
    if (!undecoded_.empty()) {
      joined = std::exchange(undecoded_, {}).append(bytes);
      bytes = joined;
    }
    // A frame's first byte is 0, which text does not have.
    if (is_in_stray_text_) {
      const std::string_view text = bytes.substr(0, bytes.find('\0'));
      bytes.remove_prefix(text.size());
      is_in_stray_text_ = bytes.empty();
      on_stray_text(stray_text_->finding, text);
    }
    const std::string_view before = bytes;
    const std::string header(decoder_.unfinished().substr(0, wire::kFrameHeaderBytes));
    const auto event = decoder_.next(bytes);
    if (std::holds_alternative<wire::FrameDecoder::NeedMore>(event)) return;
    if (const auto* finding = std::get_if<wire::Finding>(&event)) {
      if (!is_framed) return break_off(*finding, before);
      joined = header + std::string(before);
      bytes = joined;
      if (const auto text_mode = diagnose_text_mode(protocol().framing, bytes)) return break_off(*text_mode, bytes);
      wire::Finding cause = diagnose_short_text(bytes).value_or(*finding);
      if (cause.code != wire::findings::kTextOnStdout) return break_off(cause, bytes);
      if (bytes.starts_with(R"({"jsonrpc)")) cause.detail = signs::kUnframedMessage;
      const std::string_view text = bytes.substr(0, bytes.find('\0'));
      if (wire::without_byte_order_mark(text).empty())
        cause = {wire::findings::kByteOrderMark, "a byte order mark (EF BB BF) stands before a frame"};
      if (!stray_text_) stray_text_ = {cause, excerpt(text, std::nullopt)};
      decoder_ = {protocol().framing, protocol().max_message_bytes};
      is_in_stray_text_ = true;
      continue;
    }
    const auto& frame = std::get<wire::Frame>(event);
    if (!is_framed && before.substr(0, before.size() - bytes.size()).ends_with("\r\n")) {
      record({{kLineFeedOnly, "a line ends with CR LF"},
              excerpt(std::string(frame.payload) + "\r\n", frame.payload.size())});
    }
    if (is_framed && is_spoilt_by_text_mode(frame, bytes)) return;
    if (!try_set_aside(frame)) on_frame(frame, bytes);
    if (kept_bytes_ > kMaxKeptBytes)
      broken_ = {fail(fmt::format("it floods its stdout: over {} bytes", kMaxKeptBytes))};
  }
}

// With a CR before each LF, a payload is longer than its header says, though what fits may still be valid JSON.
bool Probe::is_spoilt_by_text_mode(const wire::Frame& frame, std::string_view following) {
  if (following.empty() || following.front() == '\0') return false;
  const std::string bytes = wire::encode_frame(protocol().framing, frame.kind.value_or(wire::MessageKind::request),
                                               std::string(frame.payload))
                                .append(following);
  const auto finding = diagnose_text_mode(protocol().framing, bytes);
  if (finding) break_off(*finding, bytes);
  return finding.has_value();
}

// For a plugin that does not keep to a message a line.
void Probe::read_again_by_braces(std::string bytes) {
  undecoded_ = std::move(bytes);
  decoder_ = {wire::Framing::values, protocol().max_message_bytes};
  reads_by_braces_ = true;
}

// Takes an empty line, or a stray while those are collected. False for any other frame.
bool Probe::try_set_aside(const wire::Frame& frame) {
  if (!has_header(protocol().framing) && !JsonView(frame.payload).present()) {
    const Culprit line{Culprit::Kind::line_of_plugin, std::string(frame.payload)};
    if (!reads_by_braces_) record({.finding = {kNoBlankLines, "it wrote an empty line"}, .about = line});
    return true;
  }
  wire::Envelope envelope;
  if (!collects_strays_ || wire::parse_envelope(frame.payload, {}, envelope) || envelope.method.present() ||
      requests_.contains(transcript::pairing_key(envelope)) ||
      !(envelope.result.present() || envelope.error.present()) || !is_meant_as_message(frame.payload)) {
    return false;
  }
  strays_.push_back(&keep(std::string(frame.payload)));
  return true;
}

// Text is skipped, so that the other rules can still be tried.
void Probe::on_stray_text(const wire::Finding& finding, std::string_view text) {
  constexpr std::size_t kMostSkippedBytes = 1024 * 1024;
  if (!stray_text_) stray_text_ = {finding, excerpt(text, finding.offset)};
  skipped_bytes_ += text.size() + 1;
  // These are its messages, in a framing of another protocol.
  const bool is_other_framing = text.starts_with("Content-Length") ||
                                (has_header(protocol().framing) && !has_spoken_ && is_meant_as_message(text));
  if (is_other_framing) return break_off(finding, text);
  if (skipped_bytes_ > kMostSkippedBytes) return break_off(stray_text_->finding, stray_text_->evidence.bytes);
  if (has_spoken_) record(*stray_text_);
}

bool Probe::go_on_with_repaired(const wire::Frame& frame, wire::Finding finding) {
  std::string payload(frame.payload);
  std::vector<Observation> faults;
  // Each kind of fault is mended throughout, so this ends.
  while (const auto mended = repaired(payload, finding)) {
    faults.push_back({finding, excerpt(payload, finding.offset)});
    payload = *mended;
    wire::Envelope envelope;
    if (const auto further = protocol().read({payload, frame.kind}, envelope)) {
      finding = *further;
      continue;
    }
    for (Observation& fault : faults) record(std::move(fault));
    if (!try_set_aside({payload})) on_message(std::move(payload));
    return true;
  }
  return false;
}

void Probe::on_bad_frame(const wire::Frame& frame, const wire::Finding& finding, std::string_view following) {
  const std::string_view payload = frame.payload;
  const bool is_framed = has_header(protocol().framing);
  const bool may_be_length = is_framed && finding.code == wire::findings::kBadJson;
  wire::Finding cause = is_framed ? finding : diagnose_bad_line(finding, payload, following);
  if (may_be_length) cause = diagnose_bad_payload(payload, following).value_or(finding);
  if (cause.code == wire::findings::kBadJson) cause = with_bad_token_named(cause, payload);
  if (cause.code == wire::findings::kBadUtf8) cause = with_code_page_named(cause, payload);

  if (cause.code == wire::findings::kTextOnStdout) {
    // Text with no line end of its own shares the line of the next message.
    const std::size_t start = std::min(payload.find('{'), payload.size());
    wire::Envelope rest;
    const bool is_response = !protocol().read({payload.substr(start)}, rest) && !rest.method.present();
    const auto request = is_response ? requests_.find(transcript::pairing_key(rest)) : requests_.end();
    const bool leads_answer = request != requests_.end() && !request->second.reply;
    on_stray_text(cause, leads_answer ? payload.substr(0, start) : payload);
    if (!leads_answer) return;
    request->second.was_answered_in_text = true;
    on_message(std::string(rest.whole.raw()));
  } else if ((cause.code == kOneLine || cause.code == kLineEnded) && !reads_by_braces_) {
    if (cause.code == kLineEnded) record({cause, excerpt(payload, cause.offset)});
    read_again_by_braces(std::string(payload) + "\n");
  } else if (cause.code != finding.code || !go_on_with_repaired(frame, cause)) {
    break_off(cause, payload);
  }
}

void Probe::on_frame(const wire::Frame& frame, std::string_view following) {
  const JsonView batch = conversation_->allows_batches() ? wire::view_if_valid(frame.payload) : JsonView();
  if (batch.raw().starts_with('[') && is_meant_as_message(frame.payload)) {
    for (const JsonView element : batch.elements()) {
      if (!try_set_aside({element.raw()})) on_frame({element.raw()}, "");
    }
    return;
  }
  wire::Envelope envelope;
  if (const auto finding = protocol().read(frame, envelope)) return on_bad_frame(frame, *finding, following);
  if (const std::size_t end = frame.payload.find('\n'); reads_by_braces_ && end != std::string_view::npos)
    record({{kOneLine, "a message goes on past the end of its line", end}, excerpt(frame.payload, end)});
  on_message(std::string(frame.payload));
}

void Probe::on_message(std::string payload) {
  if (!has_spoken_) {
    has_spoken_ = true;
    ledger().note_start(Clock::now() - launched_);
    if (stray_text_) record(*stray_text_);
  }
  const Message& message = keep(std::move(payload));
  if (const auto finding = wire::find_unportable(message.payload); finding && !diagnose_garbled_text(message.payload))
    record({*finding, excerpt(message.payload, finding->offset)});
  const wire::MessageKind kind = innermost(message).kind();
  if (kind == wire::MessageKind::response) return on_response(message);
  if (kind == wire::MessageKind::request) {
    requests_received_.push_back(&message);
  } else {
    ++notifications_;
  }
  conversation_->on_received(*this, message);
}

void Probe::on_response(const Message& response) {
  if (response.id.is_null()) {
    const std::string_view meaning = response.error.present() ? ", as if it could not read a valid request" : "";
    return break_off({wire::findings::kBadId, fmt::format("it sent a response with the id null{}", meaning)}, response,
                     response.id);
  }
  const auto request = requests_.find(transcript::pairing_key(response));
  if (request == requests_.end()) {
    return break_off({wire::findings::kUnknownId, fmt::format("it sent a response with the id {}, which no request had",
                                                              describe(innermost(response).id))},
                     response, response.id);
  }
  if (request->second.reply) {
    if (request->second.was_answered_in_text) return;
    return observe(
        {wire::findings::kAnsweredTwice, fmt::format("it answered {} twice", wire::quote(request->second.method))},
        response, response.id);
  }
  log_since_answer_ = {};
  last_answer_ = &response;
  auto meant = conversation_->resolve_reference(*this, response);
  if (auto inner = unwrapped(response)) {
    meant = std::move(inner);
    observe({kWrappedTwice, fmt::format("its result for {} is a whole response, wrapped a second time",
                                        wire::quote(request->second.method))},
            response, response.result);
  }
  if (const auto finding = diagnose_garbled_text(response.payload))
    record({*finding, excerpt(response.payload, finding->offset)});
  request->second.reply = meant ? &keep(std::move(*meant)) : &response;
  conversation_->on_received(*this, *request->second.reply);
}

void Probe::on_exit(process::ExitStatus status) {
  tap_.plugin_exited(status);
  exit_ = status;
  judge_unfinished_output();
}

void Probe::judge_unfinished_output() {
  const auto cut_short = decoder_.finish();
  if (broken_ || !cut_short) return;
  const auto real_cause = diagnose_unfinished_frame(protocol().framing, decoder_.unfinished());
  // Of a program that has sent no message, text is what it prints on exit, such as its usage.
  if (!has_spoken_ && !real_cause && !is_meant_as_message(early_output_) && exit_) return;
  // A process that is killed, or still runs, has not chosen to stop there.
  if (real_cause || (exit_ && exit_->code)) break_off(real_cause.value_or(*cut_short), decoder_.unfinished());
}

void Probe::break_off(wire::Finding finding, const Message& message, JsonView part) {
  if (part.present()) finding.offset = part.raw().data() - message.payload.data();
  break_off(std::move(finding), message.payload);
}

void Probe::break_off(wire::Finding finding, std::string_view bytes) {
  if (broken_) return;
  const Evidence evidence = excerpt(bytes, finding.offset);
  broken_ = Interrupted{failure_from(finding, evidence), finding};
  record({std::move(finding), evidence});
}

}  // namespace plugboard::conformance
