#include "plugboard/mocks/replay.hpp"

#include <csignal>
#include <map>

#include <fmt/core.h>

#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/mocks/player.hpp"
#include "plugboard/transcript/json_edit.hpp"

namespace plugboard::mocks {
namespace {

namespace ora_ipc = dialects::ora_ipc;
using transcript::Entry;
using transcript::innermost;
using transcript::Side;
using wire::Envelope;
using wire::JsonView;
using wire::MessageKind;

// What makes a live message the counterpart of a recorded one. Params are left out: paths and sessions differ.
std::string signature(const Envelope& message) {
  if (innermost(message).kind() == MessageKind::response) return "response " + transcript::pairing_key(message);
  return fmt::format("{} {} {}", message.method.string(), innermost(message).method.string(),
                     message.params["message"]["method"].string());
}

class Replayer {
 public:
  explicit Replayer(const transcript::Transcript& recorded)
      : entries_(recorded.entries),
        protocol_(recorded.dialect->protocol),
        decoder_(protocol_.framing, protocol_.max_message_bytes) {
    std::map<std::string, std::size_t> open_requests;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].kind != Entry::Kind::message) continue;
      const Envelope message = entries_[i].envelope();
      const MessageKind kind = innermost(message).kind();
      if (entries_[i].from == Side::host) {
        expected_.emplace(signature(message), i);
        if (kind == MessageKind::request) open_requests[transcript::pairing_key(message)] = i;
        continue;
      }
      const std::string key = kind == MessageKind::response            ? transcript::pairing_key(message)
                              : message.method.equals(ora_ipc::kEvent) ? std::string(message.params["requestId"].raw())
                                                                       : "";
      if (const auto request = open_requests.find(key); request != open_requests.end())
        request_of_[i] = request->second;
    }
  }

  int run() {
    for (advance(); !exit_status_ && !streams_.input_ended(); advance()) {
      for (std::string_view bytes = streams_.read(std::nullopt); !bytes.empty();) {
        const auto event = decoder_.next(bytes);
        if (const auto* frame = std::get_if<wire::Frame>(&event)) receive(std::string(frame->payload));
      }
    }
    streams_.finish();
    return surprised_ ? kExpectationFailed : exit_status_.value_or(0);
  }

 private:
  void receive(std::string payload) {
    Envelope message;
    if (wire::parse_envelope(payload, {}, message)) return;
    const auto [counterpart, none] = expected_.equal_range(signature(message));
    if (counterpart == none) return surprise(message);
    const std::size_t index = expected_.extract(counterpart).mapped();
    live_[index] = std::move(payload);
    furthest_ = std::max(furthest_, index);
    const auto [first, last] = postponed_.equal_range(index);
    for (auto each = first; each != last; ++each) play(each->second);
  }

  void surprise(const Envelope& message) {
    const Envelope inner = innermost(message);
    if (inner.kind() != MessageKind::request) return;
    surprised_ = true;
    const std::string problem = fmt::format("the transcript has no further {}", wire::quote(inner.method.string()));
    Streams::log(fmt::format("plugboard-mock: {}\n", problem));
    std::string error =
        wire::encode_error(inner.id.raw(), wire::error_object(wire::error_codes::kMethodNotFound, problem));
    if (transcript::carried_by(message)) error = wire::encode_notification(message.method.string(), error);
    streams_.write(Entry{Side::plugin, Entry::Kind::message, error}.bytes(protocol_.framing));
  }

  // Plays on until the host has to speak. What this host has passed over is not waited for.
  void advance() {
    for (; next_ < entries_.size() && !exit_status_; ++next_) {
      const Entry& entry = entries_[next_];
      if (entry.from == Side::host) {
        const bool has_come = entry.kind == Entry::Kind::end
                                  ? streams_.input_ended()
                                  : entry.kind == Entry::Kind::bytes || live_.contains(next_);
        if (!has_come && next_ >= furthest_) return;
      } else if (const auto request = request_of_.find(next_);
                 request != request_of_.end() && !live_.contains(request->second)) {
        postponed_.emplace(request->second, next_);
      } else {
        play(next_);
      }
    }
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
    if (const auto request = request_of_.find(index); request != request_of_.end()) {
      entry.data =
          addressed_to(Entry{Side::host, Entry::Kind::message, live_.at(request->second)}, entries_[index].envelope());
    }
    streams_.write(entry.bytes(protocol_.framing));
  }

  static std::string addressed_to(const Entry& live, const Envelope& recorded) {
    const Envelope request = innermost(live.envelope());
    if (recorded.method.equals(ora_ipc::kEvent))
      return transcript::with_member(recorded.whole, "params.requestId", request.id.raw());
    std::string response = transcript::with_id(recorded, request.id.raw());
    if (!request.method.equals(ora_ipc::kInitialize) || !recorded.result.is_object()) return response;
    for (const std::string echoed : {"sessionId", "plugin"}) {
      const std::string path = "result." + echoed;
      response = transcript::with_member(JsonView(response), path, request.params[echoed].raw());
    }
    return response;
  }

  const std::vector<Entry>& entries_;
  const rpc::Protocol& protocol_;
  wire::FrameDecoder decoder_;
  Streams streams_;
  // All by the index of an entry.
  std::multimap<std::string, std::size_t> expected_;   // The host's messages that have not come, by signature.
  std::map<std::size_t, std::size_t> request_of_;      // For what answers a request.
  std::map<std::size_t, std::string> live_;            // What came in place of the host's.
  std::multimap<std::size_t, std::size_t> postponed_;  // Answers, by the request that has not come yet.
  std::size_t next_ = 0;
  std::size_t furthest_ = 0;
  std::optional<int> exit_status_;
  bool surprised_ = false;
};

}  // namespace

int replay(const transcript::Transcript& recorded) { return Replayer(recorded).run(); }

}  // namespace plugboard::mocks
