#include "plugboard/conformance/reports/fault_place.hpp"

#include <algorithm>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::conformance {
namespace {

using transcript::Entry;
using transcript::Side;
using transcript::Transcript;

// All that one side wrote, since evidence may lie across entries.
class Written {
 public:
  Written(const Transcript& conversation, Side side) {
    const wire::Framing framing = conversation.dialect->protocol.framing;
    for (std::size_t index = 0; index < conversation.entries.size(); ++index) {
      const Entry& entry = conversation.entries[index];
      if (entry.from != side || entry.kind == Entry::Kind::end) continue;
      const std::size_t header =
          entry.kind == Entry::Kind::message && has_header(framing) ? wire::kFrameHeaderBytes : 0;
      pieces_.push_back({index, bytes_.size(), bytes_.size() + header});
      bytes_ += entry.bytes(framing);
    }
  }

  // The place of the byte `mark` of `part`, where that occurs first or, with `is_repeat`, next.
  [[nodiscard]] std::optional<FaultPlace> find(std::string_view part, std::size_t mark, bool is_repeat) const {
    std::size_t start = part.empty() ? std::string::npos : bytes_.find(part);
    if (start == std::string::npos) return std::nullopt;
    if (const std::size_t again = bytes_.find(part, start + 1); is_repeat && again != std::string::npos) start = again;
    const std::size_t at = start + std::min(mark, part.size() - 1);
    const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, at, {}, &Piece::start));
    return FaultPlace{piece.entry, std::max(start + mark, piece.data_start) - piece.data_start};
  }

 private:
  struct Piece {
    std::size_t entry;
    std::size_t start;
    std::size_t data_start;  // Behind a message's header.
  };

  std::string bytes_;
  std::vector<Piece> pieces_;
};

std::optional<FaultPlace> find_evidence(const Transcript& conversation, const Evidence& evidence, bool is_repeat,
                                        Side subject) {
  std::string_view bytes = evidence.bytes;
  // A message is recorded without its line end.
  if (bytes.ends_with("\r\n")) bytes.remove_suffix(2);
  const std::size_t mark = std::min(evidence.offset.value_or(0), bytes.size());
  for (const Side side : {subject, Side::log}) {
    auto place = Written(conversation, side).find(bytes, mark, is_repeat);
    if (place && !evidence.offset) place->offset.reset();
    if (place) return place;
  }
  return std::nullopt;
}

bool is_culprit(const Entry& entry, const Culprit& culprit, Side subject) {
  using Kind = Culprit::Kind;
  if (culprit.kind == Kind::line_of_host || culprit.kind == Kind::line_of_plugin) {
    const Side writer = culprit.kind == Kind::line_of_host ? Side::host : Side::plugin;
    return entry.from == writer && entry.kind != Entry::Kind::end &&
           entry.data.substr(0, entry.data.find_last_not_of("\r\n") + 1) == culprit.key;
  }
  const bool is_answer = culprit.kind == Kind::answer;
  if (entry.kind != Entry::Kind::message || (entry.from == subject) != is_answer) return false;
  const wire::Envelope message = entry.envelope();
  return transcript::innermost(message).kind() ==
             (is_answer ? wire::MessageKind::response : wire::MessageKind::request) &&
         transcript::pairing_key(message) == culprit.key;
}

}  // namespace

std::optional<FaultPlace> find_fault(const Suite& suite, const RuleResult& result) {
  const Verdict& verdict = result.verdict;
  if (verdict.status != Status::fail || !result.transcript) return std::nullopt;
  const Side subject = suite.make_conversation ? Side::plugin : Side::host;
  if (verdict.has_evidence())
    return find_evidence(*result.transcript, *verdict.evidence, result.rule->id == wire::findings::kAnsweredTwice,
                         subject);

  const std::vector<Entry>& entries = result.transcript->entries;
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return verdict.about ? is_culprit(entry, *verdict.about, subject) : verdict.has_exited() && entry.is_exit();
  });
  if (found == entries.end()) return std::nullopt;
  return FaultPlace{static_cast<std::size_t>(found - entries.begin())};
}

}  // namespace plugboard::conformance
