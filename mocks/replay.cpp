#include "plugboard/mocks/replay.hpp"

#include <algorithm>
#include <csignal>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/core.h>

#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/mocks/player.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/transcript/redactor.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::mocks {
namespace {

namespace ora_ipc = dialects::ora_ipc;
using transcript::Entry;
using transcript::innermost;
using transcript::Side;
using wire::Envelope;
using wire::JsonView;
using wire::MessageKind;

// How a dialect with tools calls one.
struct ToolCallForm {
  std::string_view method;
  std::string_view name_member;
};

std::optional<ToolCallForm> tool_call_form(const dialects::Dialect& dialect) {
  if (&dialect == &dialects::executa::dialect()) return ToolCallForm{dialects::executa::kInvoke, "tool"};
  if (&dialect == &dialects::webcodex::dialect()) return ToolCallForm{dialects::webcodex::kCallTool, "name"};
  return std::nullopt;
}

// One text for all spellings of a value: member order, white space and escapes make no difference.
void append_canonical(std::string& out, JsonView value) {
  if (value.is_string()) return wire::append_json_string(out, value.string());
  if (!value.is_array() && !value.is_object()) {
    out += value.raw();
    return;
  }
  out += value.raw().front();
  std::map<std::string, JsonView> members;
  for (const auto& [key, member] : value.members()) members[key.string()] = member;
  for (const auto& [key, member] : members) {
    wire::append_json_string(out, key);
    append_canonical(out, member);
    out += ',';
  }
  for (const JsonView element : value.elements()) {
    append_canonical(out, element);
    out += ',';
  }
  out += value.raw().back();
}

// The host's recorded messages that have not come yet, by the index of their entries.
class Counterparts {
 public:
  explicit Counterparts(std::optional<ToolCallForm> form) : form_(form) {
    redactor_.learn_from(process::own_environment());
  }

  void add(const Envelope& recorded, std::size_t index) {
    if (!is_tool_call(recorded)) by_key_[signature(recorded)].push_back(index);
    if (innermost(recorded).kind() != MessageKind::response) prefer(recorded, index);
  }
  // A plugin may use one id for many requests, so a response is preferred only once its request has been played.
  void prefer(const Envelope& recorded, std::size_t index) { by_key_[exact_key(recorded)].push_back(index); }

  // A tool call has to be the same. Any other message falls back to the next of its method: paths and sessions differ.
  std::optional<std::size_t> take(const Envelope& live) {
    // The record has no secrets, so a message may be the same only once its own are hidden too.
    const Entry redacted{Side::host, Entry::Kind::message, redactor_.message(live.whole)};
    if (const auto same = take_first(exact_key(live))) return same;
    if (const auto same = take_first(exact_key(redacted.envelope()))) return same;
    return is_tool_call(live) ? std::nullopt : take_first(signature(live));
  }

  [[nodiscard]] std::string describe(const Envelope& request) const {
    if (!is_tool_call(request)) return wire::quote(innermost(request).method.string());
    return fmt::format("call of the tool {} with the arguments {}", wire::describe(request.params[form_->name_member]),
                       wire::printable(request.params["arguments"].raw_or("{}"), 200));
  }

 private:
  [[nodiscard]] bool is_tool_call(const Envelope& message) const {
    return form_ && message.method.equals(form_->method);
  }

  static std::string signature(const Envelope& message) {
    if (innermost(message).kind() == MessageKind::response) return "response " + transcript::pairing_key(message);
    return fmt::format("{} {} {}", message.method.string(), innermost(message).method.string(),
                       message.params["message"]["method"].string());
  }

  [[nodiscard]] std::string exact_key(const Envelope& message) const {
    JsonView input = innermost(message).params;
    std::string text = signature(message) + '\n';
    if (is_tool_call(message)) {
      append_canonical(text, input[form_->name_member]);
      input = input["arguments"];
    }
    append_canonical(text, input.has_value() ? input : JsonView("{}"));
    return wire::sha256(text);
  }

  std::optional<std::size_t> take_first(const std::string& key) {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return std::nullopt;
    auto& [indexes, next] = found->second;
    while (next < indexes.size()) {
      if (const std::size_t index = indexes[next++]; taken_.insert(index).second) return index;
    }
    return std::nullopt;
  }

  struct Queue {
    std::vector<std::size_t> indexes;
    std::size_t next = 0;

    void push_back(std::size_t index) { indexes.push_back(index); }
  };

  std::optional<ToolCallForm> form_;
  transcript::Redactor redactor_;
  std::unordered_map<std::string, Queue> by_key_;
  std::set<std::size_t> taken_;
};

// Which entries belong together, by their indexes.
struct Links {
  explicit Links(const std::vector<Entry>& entries) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].kind != Entry::Kind::message) continue;
      if (entries[i].from == Side::host) {
        add_hosts(entries[i].envelope(), i);
      } else {
        add_plugins(entries[i].envelope(), i);
      }
    }
  }

  std::map<std::size_t, std::size_t> answer_to;  // For a request of either side.
  std::set<std::size_t> addressed;               // The plugin's messages that hold the id of their owner.
  // For all that the plugin said, and the host answered, in the course of one request of the host: that request.
  std::map<std::size_t, std::size_t> owner_of;

 private:
  // What tells apart the messages of requests that overlap.
  static std::string topic_of(const Envelope& message) {
    const auto [session, context] = innermost(message).params.pick("sessionId", "context");
    return session.is_string() ? session.string() : context["invoke_id"].string();
  }

  void add_hosts(const Envelope& message, std::size_t index) {
    const MessageKind kind = innermost(message).kind();
    if (kind == MessageKind::request) {
      hosts_requests_[transcript::pairing_key(message)] = index;
      open_.insert(index);
      if (std::string topic = topic_of(message); !topic.empty()) {
        // A turn keeps its session's messages, though a shorter request comes meanwhile.
        const auto [earlier, is_new] = by_topic_.emplace(std::move(topic), index);
        if (!is_new && !open_.contains(earlier->second)) earlier->second = index;
      }
    } else if (kind == MessageKind::response) {
      const auto request = plugins_requests_.extract(transcript::pairing_key(message));
      if (!request) return;
      answer_to[request.mapped()] = index;
      if (const auto owner = owner_of.find(request.mapped()); owner != owner_of.end()) owner_of[index] = owner->second;
    }
  }

  void add_plugins(const Envelope& message, std::size_t index) {
    const MessageKind kind = innermost(message).kind();
    if (kind == MessageKind::request) plugins_requests_[transcript::pairing_key(message)] = index;
    if (kind == MessageKind::response || message.method.equals(ora_ipc::kEvent)) {
      const auto request =
          hosts_requests_.find(kind == MessageKind::response ? transcript::pairing_key(message)
                                                             : std::string(message.params["requestId"].raw()));
      if (request == hosts_requests_.end()) return;
      owner_of[index] = request->second;
      addressed.insert(index);
      if (kind == MessageKind::response && open_.erase(request->second) > 0) answer_to[request->second] = index;
    } else if (const auto topic = by_topic_.find(topic_of(message)); topic != by_topic_.end()) {
      if (open_.contains(topic->second)) owner_of[index] = topic->second;
    } else if (open_.size() == 1) {
      owner_of[index] = *open_.begin();
    }
  }

  std::map<std::string, std::size_t> hosts_requests_;  // By pairing key, as are the plugin's.
  std::map<std::string, std::size_t> plugins_requests_;
  std::map<std::string, std::size_t> by_topic_;
  std::set<std::size_t> open_;  // The host's requests.
};

// What a recorded answer has to repeat of the live request. Each is JSON.
struct Address {
  std::string id;
  std::map<std::string, std::string> echoed = {};  // By its path in the response.

  static Address of(const Envelope& message) {
    const Envelope request = innermost(message);
    Address address{std::string(request.id.raw())};
    if (!request.method.equals(ora_ipc::kInitialize)) return address;
    for (const std::string member : {"sessionId", "plugin"})
      address.echoed["result." + member] = request.params[member].raw();
    return address;
  }

  [[nodiscard]] std::string put_in(const Envelope& recorded) const {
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
        has_tools_(tool_call_form(*recorded.dialect).has_value()),
        links_(entries_),
        expected_(tool_call_form(*recorded.dialect)) {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].from == Side::host && entries_[i].kind == Entry::Kind::message)
        expected_.add(entries_[i].envelope(), i);
    }
  }

  int run() {
    for (advance(); !exit_status_ && !streams_.input_ended(); advance()) {
      for (std::string_view bytes = streams_.read(std::nullopt); !bytes.empty();) {
        const auto event = decoder_.next(bytes);
        if (const auto* frame = std::get_if<wire::Frame>(&event)) receive(frame->payload);
      }
    }
    streams_.finish();
    return surprised_ ? kExpectationFailed : exit_status_.value_or(0);
  }

 private:
  void receive(std::string_view payload) {
    Envelope message;
    if (wire::parse_envelope(payload, {}, message)) return;
    const auto index = expected_.take(message);
    if (!index) return surprise(message);
    live_.emplace(*index, Address::of(message));
    furthest_ = std::max(furthest_, *index);
    // In an agent's dialect one request may steer another, as a cancel does, and the answer has to wait for it.
    if (const auto answer = links_.answer_to.find(*index); has_tools_ && answer != links_.answer_to.end())
      furthest_answer_ = std::max(furthest_answer_, answer->second);
    const auto owner = links_.owner_of.find(*index);
    resume(owner == links_.owner_of.end() ? *index : owner->second);
  }

  void surprise(const Envelope& message) {
    const Envelope inner = innermost(message);
    if (inner.kind() != MessageKind::request) return;
    surprised_ = true;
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
      if (entry.signal && entry.signal != SIGTERM && entry.signal != SIGKILL) die_of(*entry.signal);
      if (entry.exit_code) exit_status_ = entry.exit_code;
      return;
    }
    if (links_.addressed.contains(index))
      entry.data = live_.at(links_.owner_of.at(index)).put_in(entries_[index].envelope());
    if (const auto answer = links_.answer_to.find(index); answer != links_.answer_to.end())
      expected_.prefer(entries_[answer->second].envelope(), answer->second);
    streams_.write(entry.bytes(protocol_.framing));
  }

  const std::vector<Entry>& entries_;
  const rpc::Protocol& protocol_;
  wire::FrameDecoder decoder_;
  bool has_tools_;
  Links links_;
  Counterparts expected_;
  Streams streams_;
  // All by the index of an entry.
  std::map<std::size_t, Address> live_;                       // The host's messages that have come.
  std::map<std::size_t, std::deque<std::size_t>> postponed_;  // By their owner.
  std::size_t next_ = 0;
  std::size_t furthest_ = 0;
  std::size_t furthest_answer_ = 0;  // To a request that has come. No other request holds it up.
  std::optional<int> exit_status_;
  bool surprised_ = false;
};

}  // namespace

int replay(const transcript::Transcript& recorded) { return Replayer(recorded).run(); }

}  // namespace plugboard::mocks
