#include "plugboard/mocks/replay.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include <fmt/core.h>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/mocks/player.hpp"
#include "plugboard/mocks/replay_counterparts.hpp"
#include "plugboard/mocks/replay_links.hpp"
#include "plugboard/process/signals.hpp"
#include "plugboard/transcript/json_edit.hpp"

namespace plugboard::mocks {
namespace {

namespace mcp = dialects::mcp;
namespace ora_ipc = dialects::ora_ipc;
using transcript::Entry;
using transcript::innermost;
using transcript::Side;
using wire::Envelope;
using wire::JsonView;
using wire::MessageKind;

// What a recorded answer has to repeat of the live request. Each is JSON.
struct Address {
  std::string id;
  std::map<std::string, std::string> echoed = {};  // By its path in the response.
  std::string progress_token = {};

  static Address of(const Envelope& message) {
    const Envelope request = innermost(message);
    Address address{std::string(request.id.raw())};
    address.progress_token = request.params["_meta"][mcp::meta::kProgressToken].raw();
    if (!request.method.equals(ora_ipc::kInitialize)) return address;
    for (const std::string member : {"sessionId", "plugin"})
      address.echoed["result." + member] = request.params[member].raw();
    return address;
  }

  // Empty for progress that the live request has not asked for.
  [[nodiscard]] std::string put_in(const Envelope& recorded) const {
    if (recorded.method.equals(mcp::kProgress)) {
      if (progress_token.empty()) return "";
      return transcript::with_member(recorded.whole, "params.progressToken", progress_token);
    }
    // Its key has dots, so no path can name it.
    if (const JsonView tag = recorded.params["_meta"][mcp::meta::kSubscription]; tag.present())
      return transcript::with_part_replaced(recorded.whole, tag, id);
    if (recorded.method.equals(ora_ipc::kEvent)) return transcript::with_member(recorded.whole, "params.requestId", id);
    std::string response = transcript::with_id(recorded, id);
    if (!recorded.result.is_object()) return response;
    for (const auto& [path, value] : echoed) response = transcript::with_member(JsonView(response), path, value);
    return response;
  }
};

class Replayer {
 public:
  explicit Replayer(const transcript::Transcript& recorded)
      : entries_(recorded.entries),
        protocol_(recorded.dialect->protocol),
        decoder_(protocol_.framing, protocol_.max_message_bytes),
        links_(entries_),
        expected_(*recorded.dialect) {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].from == Side::host && entries_[i].kind == Entry::Kind::message)
        expected_.add(entries_[i].envelope(), i);
    }
  }

  int run() {
    advance();
    while (!exit_status_ && !streams_.input_ended()) {
      for (std::string_view bytes = streams_.read(std::nullopt); !bytes.empty();) {
        const auto event = decoder_.next(bytes);
        if (const auto* frame = std::get_if<wire::Frame>(&event)) receive(frame->payload);
      }
      advance();
    }
    streams_.finish();
    return saw_unexpected_ ? kExpectationFailed : exit_status_.value_or(0);
  }

 private:
  void receive(std::string_view payload) {
    Envelope message;
    if (wire::parse_envelope(payload, {}, message)) return receive_bad_input();
    const auto index = expected_.take(message);
    if (!index) return report_unexpected(message);
    live_.emplace(*index, Address::of(message));
    furthest_ = std::max(furthest_, *index);
    // In an agent's dialect one request may steer another, as a cancel does, and the answer has to wait for it.
    if (const auto answer = links_.answer_to.find(*index); expected_.has_tools() && answer != links_.answer_to.end())
      furthest_answer_ = std::max(furthest_answer_, answer->second);
    const auto owner = links_.owner_of.find(*index);
    resume(owner == links_.owner_of.end() ? *index : owner->second);
  }

  void receive_bad_input() {
    if (bad_inputs_ == links_.bad_inputs.size()) return;
    const std::size_t index = links_.bad_inputs[bad_inputs_++];
    live_.emplace(index, Address{});
    resume(index);
  }

  void report_unexpected(const Envelope& message) {
    const Envelope inner = innermost(message);
    if (inner.kind() != MessageKind::request) return;
    // The error tells an MCP client to go on with the handshake, which is what was recorded.
    if (!inner.method.equals(mcp::kDiscover)) saw_unexpected_ = true;
    const std::string problem = fmt::format("the transcript has no further {}", expected_.describe(message));
    Streams::log(fmt::format("plugboard-mock: {}\n", problem));
    std::string error =
        wire::encode_error(inner.id.raw(), wire::error_object(wire::error_codes::kMethodNotFound, problem));
    if (transcript::carried_by(message)) error = wire::encode_notification(message.method.string(), error);
    streams_.write(Entry{Side::plugin, Entry::Kind::message, error}.bytes(protocol_.framing));
  }

  // Plays on until the host has to speak. What belongs to a request that this host has passed over is kept for later.
  void advance() {
    for (; next_ < entries_.size() && !exit_status_; ++next_) {
      const auto owner = links_.owner_of.find(next_);
      if (owner != links_.owner_of.end() && (!live_.contains(owner->second) || postponed_.contains(owner->second))) {
        postponed_[owner->second].push_back(next_);
        resume(owner->second);
      } else if (entries_[next_].from != Side::host) {
        play(next_);
      } else if (is_awaited(next_)) {
        return;
      }
    }
  }

  [[nodiscard]] bool is_awaited(std::size_t index) const {
    const Entry& entry = entries_[index];
    if (entry.kind == Entry::Kind::end) return !streams_.input_ended();
    if (entry.kind == Entry::Kind::bytes || live_.contains(index) || index < furthest_) return false;
    return index >= furthest_answer_ || entry.envelope().kind() != MessageKind::request;
  }

  // Plays what was kept for a request, if that has come, until the host has to answer.
  void resume(std::size_t request) {
    const auto found = postponed_.find(request);
    if (found == postponed_.end() || !live_.contains(request)) return;
    for (std::deque<std::size_t>& rest = found->second; !rest.empty(); rest.pop_front()) {
      if (entries_[rest.front()].from != Side::host) {
        play(rest.front());
      } else if (!live_.contains(rest.front())) {
        return;
      }
    }
    postponed_.erase(found);
  }

  void play(std::size_t index) {
    Entry entry = entries_[index];
    if (entry.from == Side::log) return Streams::log(entry.data);
    if (entry.kind == Entry::Kind::end) {
      streams_.finish();
      // Those two came from the host that was recorded, and were not the plugin's doing.
      if (entry.signal && entry.signal != SIGTERM && entry.signal != process::signals::kKill)
        process::die_of(*entry.signal);
      if (entry.exit_code) exit_status_ = entry.exit_code;
      return;
    }
    if (links_.addressed.contains(index))
      entry.data = live_.at(links_.owner_of.at(index)).put_in(entries_[index].envelope());
    if (entry.data.empty()) return;
    if (const auto answer = links_.answer_to.find(index); answer != links_.answer_to.end())
      expected_.prefer(entries_[answer->second].envelope(), answer->second);
    streams_.write(entry.bytes(protocol_.framing));
  }

  const std::vector<Entry>& entries_;
  const rpc::Protocol& protocol_;
  wire::FrameDecoder decoder_;
  Links links_;
  Counterparts expected_;
  Streams streams_;
  // All by the index of an entry.
  std::map<std::size_t, Address> live_;                       // The host's messages that have come.
  std::map<std::size_t, std::deque<std::size_t>> postponed_;  // By their owner.
  std::size_t next_ = 0;
  std::size_t bad_inputs_ = 0;       // How many have come.
  std::size_t furthest_ = 0;         // Of the host's messages that have come.
  std::size_t furthest_answer_ = 0;  // To a request that has come. No other request holds it up.
  std::optional<int> exit_status_;
  bool saw_unexpected_ = false;
};

}  // namespace

int replay(const transcript::Transcript& recorded) { return Replayer(recorded).run(); }

}  // namespace plugboard::mocks
