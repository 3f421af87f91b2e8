#include "plugboard/inspector/traffic_log.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/pairing.hpp"

namespace plugboard::inspector {
namespace {

constexpr std::size_t kMaxRows = 250'000;
constexpr std::size_t kMaxRowBytes = 128 * 1024 * 1024;

pages::Fault stray_reply(const rpc::Traffic& entry) {
  const wire::JsonView id = dialects::innermost(entry.envelope()).id;
  if (!id.present()) return {"a reply has no id"};
  return {fmt::format("a reply has the id {}, which no open request has", describe(id)),
          id.raw().data() - entry.data.data()};
}

}  // namespace

void TrafficLog::add(rpc::Traffic entry) {
  // The entry's own time counts from the start of its process, and is too coarse for a quick call.
  entry.seconds = now();
  std::optional<pages::Fault> fault = fault_finders_[entry.pid].take(dialect_->protocol, entry);
  if (!fault && entry.from == rpc::Side::plugin && rows_.answers_nothing(entry)) fault = stray_reply(entry);
  if (entry.is_exit()) fault_finders_.erase(entry.pid);

  const std::uint64_t number = rows_.count();
  for (const std::string_view part : pages::parts_of(entry)) keep_row(rows_.take(entry, part, fault));
  if (!entry.is_note) last_unfinished_[static_cast<std::size_t>(entry.from)].clear();
  transcripts_.add(std::move(entry), *dialect_, number);
  on_change_();
}

void TrafficLog::note(std::string_view text) {
  keep_row(rows_.note(now(), text));
  on_change_();
}

void TrafficLog::note_unfinished(rpc::Side side, std::string_view start) {
  std::string& last = last_unfinished_[static_cast<std::size_t>(side)];
  if (last == start) return;
  last = start;
  const std::string_view stream = side == rpc::Side::log ? "stderr" : "stdout";
  const bool is_in_frame = side == rpc::Side::plugin && has_header(dialect_->protocol.framing);
  note(fmt::format("Its {} has stopped {}: {}", stream, is_in_frame ? "inside a frame" : "with no line end", start));
}

double TrafficLog::now() const { return round_to_microseconds(to_seconds(Clock::now() - started_)); }

void TrafficLog::keep_row(std::string json) {
  bytes_ += json.size();
  row_json_.push_back(std::move(json));
  while (row_json_.size() > kMaxRows || bytes_ > kMaxRowBytes) {
    bytes_ -= row_json_.front().size();
    row_json_.pop_front();
  }
}

}  // namespace plugboard::inspector
