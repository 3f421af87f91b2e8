#include "plugboard/rpc/traffic_tap.hpp"

#include <utility>

namespace plugboard::rpc {
namespace {

constexpr std::size_t kMaxLineBytes = 64 * 1024;
constexpr std::size_t kMaxSplits = 4096;

}  // namespace

TrafficTap::TrafficTap(const rpc::Protocol& protocol, Redactor& redactor, std::function<void(Traffic)> reader)
    : reader_(std::move(reader)),
      directions_{Direction{{protocol.framing, protocol.max_message_bytes}},
                  Direction{{protocol.framing, protocol.max_message_bytes}},
                  Direction{.decoder = {protocol.framing, 0}, .is_unframed = true}},
      redactor_(redactor) {}

void TrafficTap::wrote(Side side, std::string_view bytes) {
  if (side == Side::log) redactor_.log().append(bytes);
  if (!reader_) return;
  if (direction_of(side).is_unframed) return take_lines(side, bytes);
  take_messages(side, bytes);
}

void TrafficTap::note(std::string_view line) {
  redactor_.log().note(line);
  flush(Side::log);
  if (!reader_) return;
  redactor_.learn_from_text(line);
  emit({.from = Side::log,
        .kind = Traffic::Kind::bytes,
        .data = redactor_.text(std::string(line) + '\n'),
        .is_note = true});
}

std::string TrafficTap::unfinished(Side side) {
  constexpr std::size_t kShownBytes = 4096;
  const std::string_view start = std::string_view(direction_of(side).pending).substr(0, kShownBytes);
  redactor_.learn_from_text(start);
  return redactor_.excerpt(start);
}

void TrafficTap::take_messages(Side side, std::string_view bytes) {
  Direction& direction = direction_of(side);
  if (!direction.pending.empty() && !bytes.empty() && direction.splits.size() < kMaxSplits)
    direction.splits.push_back(direction.pending.size());
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const auto event = direction.decoder.next(bytes);
    if (std::holds_alternative<wire::Finding>(event)) {
      direction.is_unframed = true;
      return take_lines(side, before);
    }
    direction.pending += before.substr(0, before.size() - bytes.size());
    const auto* const frame = std::get_if<wire::Frame>(&event);
    if (!frame) return;
    // A frame that its message would not give again is kept as bytes, so that a replay has the same fault.
    wire::Envelope message;
    const auto finding = wire::parse_envelope(frame->payload, {}, message);
    if (finding || frame->kind.value_or(message.kind()) != message.kind()) {
      flush(side);
      continue;
    }
    direction.pending.clear();
    emit({.from = side,
          .kind = Traffic::Kind::message,
          .data = redactor_.message(message.whole),
          .splits = std::exchange(direction.splits, {}),
          .joins_next = !bytes.empty()});
  }
}

// A line at a time, or all the lines of one secret, so that a secret that two reads share is still found.
void TrafficTap::take_lines(Side side, std::string_view bytes) {
  std::string& pending = direction_of(side).pending;
  const std::size_t whole_lines = bytes.rfind('\n') + 1;
  pending += bytes.substr(0, whole_lines);
  const bool is_ready = whole_lines > 0 && !redactor_.log().secrets().is_cut_by_end_of(pending);
  if (is_ready) flush(side);
  if (pending.size() > kMaxLineBytes) flush_all_but_end(side);
  pending += bytes.substr(whole_lines);
}

void TrafficTap::flush(Side side) {
  Direction& direction = direction_of(side);
  direction.splits.clear();
  if (direction.pending.empty()) return;
  redactor_.learn_from_text(direction.pending);
  emit({side, Traffic::Kind::bytes, redactor_.text(std::exchange(direction.pending, {}))});
}

// For a line too long to wait for. Its end stays, since a secret may have begun there.
void TrafficTap::flush_all_but_end(Side side) {
  constexpr std::size_t kKeptBytes = 8 * 1024;
  std::string& pending = direction_of(side).pending;
  redactor_.learn_from_text(pending);
  pending = redactor_.text(std::move(pending));
  std::string end(process::last_bytes(pending, kKeptBytes));
  pending.resize(pending.size() - end.size());
  flush(side);
  pending = std::move(end);
}

void TrafficTap::flush() {
  for (const Side side : {Side::host, Side::plugin, Side::log}) flush(side);
}

void TrafficTap::host_closed_stdin() {
  flush(Side::host);
  emit({Side::host, Traffic::Kind::end});
}

void TrafficTap::plugin_exited(process::ExitStatus status) {
  flush();
  emit({.from = Side::plugin, .kind = Traffic::Kind::end, .exit_code = status.code, .signal = status.signal});
}

void TrafficTap::emit(Traffic entry) {
  entry.seconds = static_cast<double>((Clock::now() - started_) / std::chrono::milliseconds(1)) / 1000;
  if (reader_) reader_(std::move(entry));
}

}  // namespace plugboard::rpc
