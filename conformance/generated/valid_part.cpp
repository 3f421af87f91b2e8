#include "plugboard/conformance/generated/valid_part.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using transcript::Entry;
using transcript::innermost;
using transcript::Side;
using wire::Envelope;
using wire::MessageKind;

class MistakeFilter {
 public:
  explicit MistakeFilter(const dialects::Dialect& dialect) : dialect_(dialect) {}

  ValidPart filter(const std::vector<Entry>& recorded) && {
    for (const Entry& entry : recorded) {
      if (entry.from == Side::host) {
        take_from_host(entry);
      } else if (entry.from == Side::log || !take_as_reaction(entry)) {
        entries_.push_back(entry);
      }
    }
    return {std::move(entries_), mistakes_};
  }

 private:
  [[nodiscard]] bool is_valid_call(const Envelope& message) const {
    const rpc::Protocol& protocol = dialect_.protocol;
    const auto validate = protocol.validate_sent ? protocol.validate_sent : protocol.validate;
    if (validate(message, message.kind())) return false;
    const Envelope inner = innermost(message);
    if (wire::check_plain_jsonrpc(inner) || inner.id.is_null()) return false;
    // Only Ora's own params may be any value.
    const bool is_structured = !inner.params.present() || inner.params.is_object() || inner.params.is_array();
    if (!is_structured && (!has_header(protocol.framing) || transcript::carried_by(message))) return false;
    if (inner.kind() == MessageKind::request && open_.contains(transcript::pairing_key(message))) return false;
    if (message.kind() == MessageKind::notification) {
      // These hosts send no other notification, so it is a request that lacks its id.
      const bool sends_only_requests =
          &dialect_ == &dialects::executa::dialect() || &dialect_ == &dialects::webcodex::dialect();
      return !sends_only_requests || message.method.equals("agent/session.frame");
    }
    // The id must be one that a response may repeat.
    const Entry echo{Side::plugin, Entry::Kind::message, wire::encode_result(message.id.raw(), "{}")};
    return !protocol.validate(echo.envelope(), MessageKind::response);
  }

  void take_from_host(const Entry& entry) {
    Envelope message;
    const bool is_readable = !wire::parse_envelope(entry.data, dialect_.protocol.json, message);
    const Envelope inner = innermost(message);
    // A response stays whatever it is like, since the plugin waits for it.
    const bool is_response = !inner.method.present() && (inner.result.present() || inner.error.present());
    if (entry.kind == Entry::Kind::end ||
        (entry.kind == Entry::Kind::message && is_readable && (is_response || is_valid_call(message)))) {
      if (inner.kind() == MessageKind::request) open_[transcript::pairing_key(message)] = mistakes_;
      last_from_host_ = entries_.size();
      entries_.push_back(entry);
      return;
    }
    ++mistakes_;
    if (inner.id.has_value()) mistaken_ids_.insert(transcript::pairing_key(message));
    if (last_from_host_ && !entry.joins_next) entries_[*last_from_host_].joins_next = false;
  }

  // Whether the entry is the plugin's reaction to a mistake. A response is crossed off against what it answers.
  bool take_as_reaction(const Entry& entry) {
    if (entry.kind == Entry::Kind::end) return survived_ < mistakes_;
    const Envelope message = entry.envelope();
    const bool is_batch = entry.kind == Entry::Kind::bytes && entry.data.starts_with("[{");
    if (!is_batch && (entry.kind != Entry::Kind::message || innermost(message).method.present())) return false;
    const std::string key = transcript::pairing_key(message);
    if (const auto request = open_.extract(key)) {
      survived_ = std::max(survived_, request.mapped());
      return false;
    }
    const auto mistaken = mistaken_ids_.find(key);
    if (reactions_ == mistakes_ || (innermost(message).id.has_value() && mistaken == mistaken_ids_.end())) return false;
    if (mistaken != mistaken_ids_.end()) mistaken_ids_.erase(mistaken);
    ++reactions_;
    return true;
  }

  const dialects::Dialect& dialect_;
  std::vector<Entry> entries_;
  std::size_t mistakes_ = 0;
  std::map<std::string, std::size_t> open_;  // Valid requests by pairing key, each with the mistakes before it.
  std::multiset<std::string> mistaken_ids_;
  std::optional<std::size_t> last_from_host_;  // In `entries_`.
  std::size_t reactions_ = 0;                  // Each mistake excuses one response.
  std::size_t survived_ = 0;                   // The mistakes after which it has still answered a request.
};

}  // namespace

ValidPart valid_part_of(const transcript::Transcript& recorded) {
  return MistakeFilter(*recorded.dialect).filter(recorded.entries);
}

}  // namespace plugboard::conformance
