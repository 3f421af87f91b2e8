#include "plugboard/conformance/generated/replay.hpp"

#include <map>
#include <set>

#include <fmt/core.h>

#include "plugboard/conformance/generated/valid_part.hpp"
#include "plugboard/conformance/rules/table.hpp"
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
        request_ids_[key] = innermost(*live[requests_heard_]).id.raw();
        ++requests_heard_;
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
    pieces.front().insert(0, std::exchange(held_, {}));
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
    } else if (entry.kind == Entry::Kind::end) {
      plugin.on_exit({entry.exit_code, entry.signal});
      // A host that stops its plugin cannot expect the open calls to be answered.
      if (!host_has_left && entry.exit_code.value_or(0) != 0) plugin.await_all(/*patience=*/1);
    } else if (entry.from == Side::log) {
      plugin.on_log(entry.data);
    } else {
      plugin.on_output(entry.bytes(plugin.protocol().framing));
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
  const RunContext run_context{target, suite_for(*recorded.dialect), options,
                               std::make_shared<const process::Guardian>()};
  return run_trial(run_context, [&](Probe& plugin) { HostPlayer(plugin).play(valid_part_of(recorded).entries); });
}

std::optional<FailedTrial> validate(const transcript::Transcript& recorded, const CheckOptions& options) {
  const Target nothing{dialects::manifest_for_command(*recorded.dialect, {"transcript"})};
  return run_trial({nothing, suite_for(*recorded.dialect), options, nullptr},
                   [&](Probe& plugin) { read_through(plugin, valid_part_of(recorded).entries); });
}

std::size_t count_host_mistakes(const transcript::Transcript& recorded) { return valid_part_of(recorded).mistakes; }

}  // namespace plugboard::conformance
