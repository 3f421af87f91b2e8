#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance {

using transcript::innermost;
using wire::JsonView;

void Probe::on_output(std::string_view bytes) {
  note(transcript::Side::plugin, bytes);
  while (!broken_) {
    const std::string_view before = bytes;
    const auto event = decoder_.next(bytes);
    if (std::holds_alternative<wire::FrameDecoder::NeedMore>(event)) return;
    if (const auto* finding = std::get_if<wire::Finding>(&event)) return break_off(*finding, before);
    const auto& frame = std::get<wire::Frame>(event);
    if (!has_header(protocol().framing) && before.substr(0, before.size() - bytes.size()).ends_with("\r\n")) {
      record({{kLineFeedOnly, "a line ends with CR LF"},
              excerpt(std::string(frame.payload) + "\r\n", frame.payload.size())});
    }
    if (!is_set_aside(frame)) on_frame(frame, bytes);
    if (kept_bytes_ > kMaxKeptBytes)
      broken_ = {fail(fmt::format("it floods its stdout: over {} bytes", kMaxKeptBytes))};
  }
}

void Probe::on_log(std::string_view bytes) {
  log_.append(bytes);
  note(transcript::Side::log, bytes);
}

bool Probe::is_set_aside(const wire::Frame& frame) {
  if (!has_header(protocol().framing) && !JsonView(frame.payload).present()) {
    record({{kNoBlankLines, "it wrote an empty line"}, {}});
    return true;
  }
  wire::Envelope envelope;
  if (!collects_strays_ || wire::parse_envelope(frame.payload, {}, envelope) || envelope.method.present() ||
      requests_.contains(transcript::pairing_key(envelope)) ||
      !(envelope.result.present() || envelope.error.present())) {
    return false;
  }
  strays_.push_back(&keep(std::string(frame.payload)));
  return true;
}

void Probe::on_bad_frame(const wire::Finding& finding, std::string_view payload, std::string_view following) {
  if (has_header(protocol().framing)) {
    const bool may_be_length = finding.code == wire::findings::kBadJson;
    return break_off((may_be_length ? diagnose_bad_payload(payload, following) : std::nullopt).value_or(finding),
                     payload);
  }
  const wire::Finding cause = diagnose_bad_line(finding, payload, following);
  // Where a host skips a log line, the other rules can still be tried.
  const bool is_mere_log =
      cause.code == wire::findings::kTextOnStdout && payload.find(R"("jsonrpc")") == std::string_view::npos;
  if (!is_mere_log || protocol().bad_message != rpc::Protocol::BadMessage::is_skipped) return break_off(cause, payload);
  record({cause, excerpt(payload, cause.offset)});
}

void Probe::on_frame(const wire::Frame& frame, std::string_view following) {
  wire::Envelope envelope;
  if (const auto finding = protocol().read(frame, envelope)) return on_bad_frame(*finding, frame.payload, following);
  has_spoken_ = true;
  const Message& message = keep(std::string(frame.payload));
  if (const auto finding = wire::find_unportable(message.payload))
    record({*finding, excerpt(message.payload, finding->offset)});
  const wire::MessageKind kind = innermost(message).kind();
  if (kind == wire::MessageKind::response) return on_response(message);
  kind == wire::MessageKind::request ? requests_received_.push_back(&message) : static_cast<void>(++notifications_);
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
    return observe(
        {wire::findings::kAnsweredTwice, fmt::format("it answered {} twice", wire::quote(request->second.method))},
        response, response.id);
  }
  auto meant = conversation_->follow(*this, response);
  request->second.reply = meant ? &keep(std::move(*meant)) : &response;
  conversation_->on_received(*this, *request->second.reply);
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
