#include "plugboard/conformance/generated/replay.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using transcript::Entry;
using transcript::innermost;
using transcript::Side;
using wire::Envelope;
using wire::JsonView;
using wire::MessageKind;

// The session that a response opens, if it opens one.
JsonView session_in(const Envelope& response) {
  const JsonView result = innermost(response).result;
  return result["response"].present() ? result["response"]["sessionId"] : result["sessionId"];
}

// A transcript without what no real host would send, and without what the plugin made of that. How a plugin takes a
// host's mistakes is a `should`, and the rules try it.
class ValidPart {
 public:
  explicit ValidPart(const transcript::Transcript& recorded) : dialect_(*recorded.dialect) {
    for (const Entry& entry : recorded.entries) {
      if (entry.from == Side::host) {
        take_hosts(entry);
      } else if (entry.from == Side::log || !is_reaction(entry)) {
        entries.push_back(entry);
      }
    }
  }

  std::vector<Entry> entries;
  std::size_t mistakes = 0;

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
      const bool has_tools = &dialect_ == &dialects::executa::dialect() || &dialect_ == &dialects::webcodex::dialect();
      return !has_tools || message.method.equals("agent/session.frame");
    }
    // The id must be one that a response may repeat.
    const Entry echo{Side::plugin, Entry::Kind::message, wire::encode_result(message.id.raw(), "{}")};
    return !protocol.validate(echo.envelope(), MessageKind::response);
  }

  void take_hosts(const Entry& entry) {
    Envelope message;
    const bool is_readable = !wire::parse_envelope(entry.data, dialect_.protocol.json, message);
    const Envelope inner = innermost(message);
    // A response stays whatever it is like, since the plugin waits for it.
    const bool is_response = !inner.method.present() && (inner.result.present() || inner.error.present());
    if (entry.kind == Entry::Kind::end ||
        (entry.kind == Entry::Kind::message && is_readable && (is_response || is_valid_call(message)))) {
      if (inner.kind() == MessageKind::request) open_[transcript::pairing_key(message)] = mistakes;
      last_hosts_ = entries.size();
      entries.push_back(entry);
      return;
    }
    ++mistakes;
    if (inner.id.has_value()) mistaken_ids_.insert(transcript::pairing_key(message));
    if (last_hosts_ && !entry.joins_next) entries[*last_hosts_].joins_next = false;
  }

  bool is_reaction(const Entry& entry) {
    if (entry.kind == Entry::Kind::end) return survived_ < mistakes;
    const Envelope message = entry.envelope();
    const bool is_batch = entry.kind == Entry::Kind::bytes && entry.data.starts_with("[{");
    if (!is_batch && (entry.kind != Entry::Kind::message || innermost(message).method.present())) return false;
    const std::string key = transcript::pairing_key(message);
    if (const auto request = open_.extract(key)) {
      survived_ = std::max(survived_, request.mapped());
      return false;
    }
    const auto mistaken = mistaken_ids_.find(key);
    if (reactions_ == mistakes || (innermost(message).id.has_value() && mistaken == mistaken_ids_.end())) return false;
    if (mistaken != mistaken_ids_.end()) mistaken_ids_.erase(mistaken);
    ++reactions_;
    return true;
  }

  const dialects::Dialect& dialect_;
  std::map<std::string, std::size_t> open_;  // Valid requests by pairing key, each with the mistakes before it.
  std::multiset<std::string> mistaken_ids_;
  std::optional<std::size_t> last_hosts_;  // In `entries`.
  std::size_t reactions_ = 0;              // Each mistake excuses one response.
  std::size_t survived_ = 0;               // The mistakes after which it has still answered a request.
};

class HostPlayer {
 public:
  explicit HostPlayer(Probe& plugin) : plugin_(plugin) {}

  void play(const std::vector<Entry>& entries) {
    plugin_.set_speaker(Probe::Speaker::transcript);
    plugin_.await_greeting();
    for (const Entry& entry : entries) {
      if (entry.from == Side::plugin && entry.kind == Entry::Kind::message) {
        awaited_.push_back(entry.envelope());
      } else if (entry.from == Side::host && entry.kind != Entry::Kind::end) {
        if (held_.empty()) catch_up();
        say(entry);
      }
    }
    if (!held_.empty()) plugin_.write(held_);
    catch_up();
    plugin_.await_all(kTurnPatience);
    plugin_.finish();
  }

 private:
  // Waits for what the recorded host had heard by now, and learns the ids that the plugin uses this time.
  void catch_up() {
    for (const Envelope& heard : std::exchange(awaited_, {})) {
      const std::string key = transcript::pairing_key(heard);
      if (innermost(heard).kind() == MessageKind::response && asked_.contains(key)) {
        const JsonView live = session_in(plugin_.reply_by_key(key, kTurnPatience));
        if (live.is_string() && session_in(heard).is_string()) sessions_[session_in(heard).string()] = live.string();
      } else if (innermost(heard).kind() == MessageKind::request) {
        const auto& live = plugin_.requests_received();
        plugin_.wait_until([&] { return live.size() > requests_heard_; },
                           fmt::format("asking for {}, as it did in the transcript", describe(innermost(heard).method)),
                           kTurnPatience);
        request_ids_[key] = innermost(*live[requests_heard_++]).id.raw();
      }
    }
  }

  void say(const Entry& entry) {
    std::string bytes = entry.data;
    if (entry.kind == Entry::Kind::message) {
      const Envelope message = entry.envelope();
      const std::string key = transcript::pairing_key(message);
      const MessageKind kind = innermost(message).kind();
      if (kind == MessageKind::request) asked_.insert(key);
      if (kind == MessageKind::response && request_ids_.contains(key))
        bytes = transcript::with_id(message, request_ids_[key]);
      bytes = plugin_.frame(wire::with_strings(JsonView(bytes), [this](const std::string& text) {
        return sessions_.contains(text) ? sessions_[text] : text;
      }));
    }
    std::vector<std::string> pieces;
    std::size_t start = 0;
    for (const std::size_t split : entry.splits) {
      if (split >= bytes.size()) break;
      pieces.push_back(bytes.substr(start, split - start));
      start = split;
    }
    pieces.push_back(bytes.substr(start));
    pieces.front() = std::move(held_.append(pieces.front()));
    held_.clear();
    if (entry.joins_next) {
      held_ = std::move(pieces.back());
      pieces.pop_back();
    }
    plugin_.write_pieces(pieces, kTurnPatience);
  }

  Probe& plugin_;
  std::vector<Envelope> awaited_;
  std::set<std::string> asked_;
  // From what was recorded to what is live.
  std::map<std::string, std::string> sessions_;
  std::map<std::string, std::string> request_ids_;
  std::size_t requests_heard_ = 0;
  std::string held_;
};

void read_through(Probe& plugin, const std::vector<Entry>& entries) {
  plugin.set_speaker(Probe::Speaker::offline_transcript);
  bool host_has_left = false;
  for (const Entry& entry : entries) {
    if (entry.from == Side::host) {
      host_has_left |= entry.kind == Entry::Kind::end;
      if (entry.kind == Entry::Kind::message) plugin.note(Side::host, plugin.frame(entry.data));
    } else if (entry.kind != Entry::Kind::end && entry.from == Side::log) {
      plugin.on_log(entry.data);
    } else if (entry.kind != Entry::Kind::end) {
      plugin.on_output(entry.bytes(plugin.protocol().framing));
    } else {
      plugin.on_exit({entry.exit_code, entry.signal});
      // A host that stops its plugin cannot expect the open calls to be answered.
      if (!host_has_left && entry.exit_code.value_or(0) != 0) plugin.await_all(1);
    }
    plugin.check_unbroken();
  }
}

}  // namespace

std::optional<FailedTrial> replay(const transcript::Transcript& recorded, const Target& target,
                                  const CheckOptions& options) {
  if (target.manifest_problem) throw CannotRun(*target.manifest_problem);
  if (target.manifest.dialect != recorded.dialect)
    throw CannotRun(fmt::format("the transcript is in the {} dialect", recorded.dialect->name));
  const Bench bench{target, suite_for(*recorded.dialect), options, std::make_shared<const process::Guardian>()};
  return run_trial(bench, [&](Probe& plugin) { HostPlayer(plugin).play(ValidPart(recorded).entries); });
}

std::optional<FailedTrial> validate(const transcript::Transcript& recorded, const CheckOptions& options) {
  const Target nothing{dialects::manifest_for_command(*recorded.dialect, {"transcript"})};
  return run_trial({nothing, suite_for(*recorded.dialect), options, nullptr},
                   [&](Probe& plugin) { read_through(plugin, ValidPart(recorded).entries); });
}

std::size_t count_host_mistakes(const transcript::Transcript& recorded) { return ValidPart(recorded).mistakes; }

}  // namespace plugboard::conformance
