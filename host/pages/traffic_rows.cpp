#include "plugboard/pages/traffic_rows.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/dialects/pairing.hpp"
#include "plugboard/process/exit_status.hpp"
#include "plugboard/wire/text.hpp"
#include "plugboard/wire/utf8.hpp"

namespace plugboard::pages {
namespace {

using rpc::Side;
using rpc::Traffic;
using wire::MessageKind;

constexpr std::size_t kMaxOpenRequests = 65'536;
constexpr std::size_t kMaxNameBytes = 200;

std::string_view name_of(Side side) { return rpc::kSideNames[static_cast<std::size_t>(side)]; }

std::tuple<int, Side, std::string> request_key(const Traffic& entry, Side asker, const wire::Envelope& message) {
  return {entry.pid, asker, dialects::pairing_key(message).substr(0, kMaxNameBytes)};
}

Side other_than(Side side) { return side == Side::host ? Side::plugin : Side::host; }

std::string_view kind_of(const wire::Envelope& message) {
  if (message.kind() == MessageKind::request) return "request";
  if (message.kind() == MessageKind::notification) return "notification";
  return message.error.has_value() ? "error" : "response";
}

// How the host cut it into writes, which the checker does on purpose. Empty if in the usual way.
std::string describe_writes(const Traffic& entry) {
  constexpr std::size_t kMostListedSplits = 16;
  if (entry.from != Side::host) return "";
  if (entry.splits.size() > kMostListedSplits) return fmt::format("in {} writes", entry.splits.size() + 1);
  if (!entry.splits.empty()) return fmt::format("split after byte {}", fmt::join(entry.splits, ", "));
  return entry.joins_next ? "in one write with the next" : "";
}

// Without the codes that only colour a log in a terminal: ESC [ … m.
std::string without_colours(std::string_view line) {
  constexpr std::string_view kOpening = "\x1b[";
  std::string plain;
  for (std::size_t start = line.find(kOpening); start != std::string_view::npos; start = line.find(kOpening)) {
    const std::size_t end = std::min(line.find_first_not_of("0123456789;", start + kOpening.size()), line.size() - 1);
    const bool is_colour = line[end] == 'm';
    plain += line.substr(0, is_colour ? start : end);
    line.remove_prefix(is_colour ? end + 1 : end);
  }
  return plain.append(line);
}

std::size_t start_of_character(std::string_view bytes, std::size_t offset) {
  constexpr std::size_t kLongestCharacter = 4;
  std::size_t start = offset;
  while (start > 0 && start < bytes.size() && offset - start < kLongestCharacter - 1 &&
         wire::continues_character(bytes[start]))
    --start;
  return start;
}

}  // namespace

std::vector<std::string_view> parts_of(const Traffic& entry) {
  std::string_view rest = entry.data;
  if (entry.from != Side::log) return {rest};
  std::vector<std::string_view> lines;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return lines;
}

std::string TrafficRows::take(const Traffic& entry, std::string_view part, const std::optional<Fault>& fault) {
  if (entry.is_note) return note(entry.seconds, part);
  if (entry.kind == Traffic::Kind::message) return message_row(entry, fault);
  if (entry.from == Side::log && !fault) return text_row(entry, "text", without_colours(part), fault);
  if (entry.kind == Traffic::Kind::bytes) return text_row(entry, "text", part, fault);
  if (entry.from == Side::host) return text_row(entry, "end", "closed stdin", fault);
  forget_requests_of(entry.pid);
  return text_row(entry, "end", process::ExitStatus{entry.exit_code, entry.signal}.describe(), fault);
}

std::string TrafficRows::note(double seconds, std::string_view text) {
  wire::ObjectWriter row = begin_row(seconds);
  return finish_row(row.string("kind", "note"), text, std::nullopt);
}

bool TrafficRows::answers_nothing(const Traffic& entry) const {
  if (entry.kind != Traffic::Kind::message || has_forgotten_requests_) return false;
  const wire::Envelope message = entry.envelope();
  return dialects::innermost(message).kind() == MessageKind::response &&
         !open_requests_.contains(request_key(entry, other_than(entry.from), message));
}

wire::ObjectWriter TrafficRows::begin_row(double seconds) {
  wire::ObjectWriter row;
  row.integer("number", static_cast<std::int64_t>(count_)).json("at", fmt::format("{}", seconds));
  ++count_;
  return row;
}

std::string TrafficRows::message_row(const Traffic& entry, const std::optional<Fault>& fault) {
  const wire::Envelope message = entry.envelope();
  const wire::Envelope inner = dialects::innermost(message);
  if (inner.kind() == MessageKind::request) remember_request(request_key(entry, entry.from, message), count_);

  wire::ObjectWriter row = begin_row(entry.seconds);
  row.string("from", name_of(entry.from)).string("kind", kind_of(inner));
  if (inner.kind() != MessageKind::response) {
    row.string("method", wire::printable(inner.method.string(), kMaxNameBytes));
  } else if (const auto request = take_request(request_key(entry, other_than(entry.from), message))) {
    row.integer("answers", static_cast<std::int64_t>(*request));
  }
  if (const std::string writes = describe_writes(entry); !writes.empty()) row.string("writes", writes);
  // A fault's offset counts the white space, which otherwise would only show as escapes.
  if (fault || entry.data.find('\n') == std::string::npos) return finish_row(row, entry.data, fault);
  return finish_row(row, wire::compact(entry.data), fault);
}

std::string TrafficRows::text_row(const Traffic& entry, std::string_view kind, std::string_view text,
                                  const std::optional<Fault>& fault) {
  wire::ObjectWriter row = begin_row(entry.seconds);
  return finish_row(row.string("from", name_of(entry.from)).string("kind", kind), text, fault);
}

std::string TrafficRows::finish_row(wire::ObjectWriter& row, std::string_view bytes,
                                    const std::optional<Fault>& fault) const {
  const std::size_t mark = fault ? std::min(fault->offset.value_or(0), bytes.size()) : 0;
  const std::size_t start = mark < shown_bytes_ ? 0 : start_of_character(bytes, mark - shown_bytes_ / 2);
  const std::size_t end = std::max(mark, start_of_character(bytes, std::min(bytes.size(), start + shown_bytes_)));
  // Each part is escaped by itself, so that the mark lies between two escapes.
  const std::string before = wire::printable_but(bytes.substr(start, mark - start), "\t");
  row.string("text", before + wire::printable_but(bytes.substr(mark, end - mark), "\t"));
  if (end - start < bytes.size())
    row.json("cut", fmt::format(R"({{"start":{},"end":{},"size":{}}})", start, end, bytes.size()));
  if (!fault) return row.finish();

  wire::ObjectWriter described;
  described.string("message", wire::printable(fault->message));
  if (fault->offset) described.integer("byte", static_cast<std::int64_t>(mark)).integer("mark", std::ssize(before));
  return row.json("fault", described.finish()).finish();
}

void TrafficRows::remember_request(RequestKey key, std::uint64_t number) {
  if (open_requests_.size() == kMaxOpenRequests) {
    open_requests_.clear();
    has_forgotten_requests_ = true;
  }
  open_requests_.emplace(std::move(key), number);
}

std::optional<std::uint64_t> TrafficRows::take_request(const RequestKey& key) {
  const auto oldest = open_requests_.lower_bound(key);
  if (oldest == open_requests_.end() || oldest->first != key) return std::nullopt;
  return open_requests_.extract(oldest).mapped();
}

void TrafficRows::forget_requests_of(int pid) {
  open_requests_.erase(open_requests_.lower_bound({pid, Side::host, ""}),
                       open_requests_.lower_bound({pid + 1, Side::host, ""}));
  if (open_requests_.empty()) has_forgotten_requests_ = false;
}

}  // namespace plugboard::pages
