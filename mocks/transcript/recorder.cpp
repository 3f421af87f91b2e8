#include "plugboard/transcript/recorder.hpp"

#include <utility>

namespace plugboard::transcript {
namespace {

constexpr std::size_t kMaxLineBytes = 64 * 1024;
constexpr std::size_t kMaxSplits = 4096;

}  // namespace

Recorder::Recorder(const rpc::Protocol& protocol, Redactor& redactor, std::function<void(Entry)> on_entry)
    : on_entry_(std::move(on_entry)),
      directions_{Direction{{protocol.framing, protocol.max_message_bytes}},
                  Direction{{protocol.framing, protocol.max_message_bytes}},
                  Direction{.decoder = {protocol.framing, 0}, .lost = true}},
      redactor_(redactor) {}

void Recorder::wrote(Side side, std::string_view bytes) {
  directions_[static_cast<std::size_t>(side)].lost ? take_lines(side, bytes) : take_messages(side, bytes);
}

void Recorder::take_messages(Side side, std::string_view bytes) {
  Direction& direction = directions_[static_cast<std::size_t>(side)];
  if (!direction.pending.empty() && !bytes.empty() && direction.splits.size() < kMaxSplits)
    direction.splits.push_back(direction.pending.size());
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const auto event = direction.decoder.next(bytes);
    if (std::holds_alternative<wire::Finding>(event)) {
      direction.lost = true;
      return take_lines(side, before);
    }
    direction.pending += before.substr(0, before.size() - bytes.size());
    const auto* const frame = std::get_if<wire::Frame>(&event);
    if (!frame) return;
    // A frame that its message would not give again is kept as bytes, so that a replay has the same fault.
    wire::Envelope message;
    if (wire::parse_envelope(frame->payload, {}, message) || frame->kind.value_or(message.kind()) != message.kind()) {
      flush(side);
      continue;
    }
    direction.pending.clear();
    emit({.from = side,
          .kind = Entry::Kind::message,
          .data = redactor_.message(message.whole),
          .splits = std::exchange(direction.splits, {}),
          .joins_next = !bytes.empty()});
  }
}

// A line at a time, so that a secret that two reads share is still found.
void Recorder::take_lines(Side side, std::string_view bytes) {
  std::string& pending = directions_[static_cast<std::size_t>(side)].pending;
  const std::size_t whole_lines = bytes.rfind('\n') + 1;
  pending += bytes.substr(0, whole_lines);
  if (whole_lines > 0 || pending.size() > kMaxLineBytes) flush(side);
  pending += bytes.substr(whole_lines);
}

void Recorder::flush(Side side) {
  Direction& direction = directions_[static_cast<std::size_t>(side)];
  direction.splits.clear();
  if (!direction.pending.empty())
    emit({side, Entry::Kind::bytes, redactor_.text(std::exchange(direction.pending, {}))});
}

void Recorder::flush() {
  for (const Side side : {Side::host, Side::plugin, Side::log}) flush(side);
}

void Recorder::host_closed_stdin() {
  flush(Side::host);
  emit({Side::host, Entry::Kind::end});
}

void Recorder::plugin_exited(process::ExitStatus status) {
  flush();
  emit({.from = Side::plugin, .kind = Entry::Kind::end, .exit_code = status.code, .signal = status.signal});
}

void Recorder::emit(Entry entry) {
  entry.seconds = static_cast<double>((Clock::now() - started_) / std::chrono::milliseconds(1)) / 1000;
  on_entry_(std::move(entry));
}

}  // namespace plugboard::transcript
