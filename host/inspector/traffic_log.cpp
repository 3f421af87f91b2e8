#include "plugboard/inspector/traffic_log.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "plugboard/dialects/pairing.hpp"

namespace plugboard::inspector {
namespace {

constexpr std::size_t kMaxRows = 250'000;
constexpr std::size_t kMaxKeptBytes = 256 * 1024 * 1024;
// The host writes what it has skipped into the log, as an entry of its own.
constexpr std::string_view kOwnLogPrefix = "[plugboard] skipped ";

double to_microsecond(double seconds) { return std::round(seconds * 1e6) / 1e6; }

pages::Fault stray_reply(const rpc::Traffic& entry) {
  const wire::JsonView id = dialects::innermost(entry.envelope()).id;
  if (!id.present()) return {"a reply has no id"};
  return {fmt::format("a reply has the id {}, which no open request has", describe(id)),
          id.raw().data() - entry.data.data()};
}

}  // namespace

void TrafficLog::begin(const dialects::Dialect& dialect) {
  dialect_ = &dialect;
  faults_ = {};
}

void TrafficLog::add(rpc::Traffic entry) {
  // The entry's own time counts from the start of its process, and is too coarse for a quick call.
  entry.seconds = now();
  std::optional<pages::Fault> fault = faults_.take(dialect_->protocol, entry);
  if (!fault && entry.from == rpc::Side::plugin && rows_.answers_nothing(entry)) fault = stray_reply(entry);

  const std::uint64_t number = rows_.count();
  if (entry.from == rpc::Side::log && entry.data.starts_with(kOwnLogPrefix)) {
    keep_row(rows_.note(entry.seconds, entry.data.substr(0, entry.data.find_last_not_of('\n') + 1)));
  } else {
    for (std::string& json : rows_.take(entry, fault)) keep_row(std::move(json));
  }
  const bool is_exit = entry.kind == rpc::Traffic::Kind::end && entry.from == rpc::Side::plugin;
  bytes_ += entry.data.size();
  entries_.push_back({std::move(entry), number, process_, dialect_});
  if (is_exit) ++process_;
  drop_oldest();
  on_change_();
}

void TrafficLog::note(std::string_view text) {
  keep_row(rows_.note(now(), text));
  drop_oldest();
  on_change_();
}

std::optional<std::string> TrafficLog::transcript(std::uint64_t row) const {
  if (entries_.empty()) return std::nullopt;
  const auto after = std::ranges::upper_bound(entries_, row, {}, &Kept::first_row);
  const Kept& chosen = after == entries_.begin() ? *after : *std::prev(after);
  const auto of_process = std::ranges::equal_range(entries_, chosen.process, {}, &Kept::process);

  std::string text = wire::ObjectWriter().integer("transcript", 1).string("dialect", chosen.dialect->name).finish();
  const double start = of_process.front().entry.seconds;
  if (chosen.process == incomplete_process_) {
    const rpc::Traffic mark{rpc::Side::log, rpc::Traffic::Kind::bytes, "[plugboard] earlier entries were not kept\n"};
    text.append("\n").append(mark.to_json());
  }
  for (const Kept& kept : of_process) {
    rpc::Traffic entry = kept.entry;
    entry.seconds = to_microsecond(entry.seconds - start);
    text.append("\n").append(entry.to_json());
  }
  return text + '\n';
}

double TrafficLog::now() const { return to_microsecond(to_seconds(Clock::now() - started_)); }

void TrafficLog::keep_row(std::string json) {
  bytes_ += json.size();
  row_json_.push_back(std::move(json));
}

void TrafficLog::drop_oldest() {
  while (row_json_.size() > kMaxRows || bytes_ > kMaxKeptBytes) {
    bytes_ -= row_json_.front().size();
    row_json_.pop_front();
    if (entries_.empty() || entries_.front().first_row >= first_row()) continue;
    bytes_ -= entries_.front().entry.data.size();
    incomplete_process_ = entries_.front().process;
    entries_.pop_front();
  }
}

}  // namespace plugboard::inspector
