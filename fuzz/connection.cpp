#include "plugboard/rpc/connection.hpp"

#include <algorithm>
#include <deque>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/fuzz/targets.hpp"

namespace plugboard::fuzz {
namespace {

// An outbox whose messages leave only when the input says so.
class SlowOutbox final : public process::Outbox {
 public:
  Ticket push(std::string message) override {
    messages.push_back(std::move(message));
    return messages.size() - 1;
  }
  bool withdraw(Ticket ticket) override {
    if (ticket >= sent) messages[ticket].clear();
    return ticket >= sent;
  }
  [[nodiscard]] std::size_t queued_bytes() const override { return 0; }

  std::vector<std::string> messages;
  std::size_t sent = 0;
};

struct Call {
  std::optional<rpc::Connection::CallId> id;
  std::size_t ticket = 0;
  int endings = 0;
};

}  // namespace

// The first byte picks the dialect. Then each line is an action, named by its first byte:
// c calls, s lets the outbox send, a abandons a call, r answers one, m is a message, and anything else raw bytes.
void connection(std::string_view input) {
  if (input.empty()) return;
  const rpc::Protocol& protocol =
      dialects::all_dialects()[static_cast<unsigned char>(input[0]) % dialects::all_dialects().size()]->protocol;
  static const auto loop = process::make_event_loop();
  SlowOutbox outbox;
  std::deque<Call> calls;
  int closings = 0;
  rpc::Connection::Handlers handlers{.on_closed = [&](const Failure&) { ++closings; }};
  handlers.on_indirect_response = [](const wire::Envelope&, const std::string&, const ReplyHandler& on_reply) {
    on_reply(Failure{.outcome = Outcome::completed});
  };
  rpc::Connection peer(*loop, protocol, outbox, "peer", handlers, {.max_calls = 8});

  const auto make_call = [&] {
    Call& call = calls.emplace_back(Call{.ticket = outbox.messages.size()});
    call.id = peer.call("method", "{}", std::nullopt, [&](const Result<Reply>& reply) {
      ++call.endings;
      if (reply) return require(reply->request_id == protocol.id_text(*call.id) && wire::is_valid_json(reply->result));
      const bool was_sent = call.id && call.ticket < outbox.sent;
      require(reply.failure().outcome == Outcome::completed ||
              (reply.failure().outcome == Outcome::outcome_unknown) == was_sent);
    });
  };
  const auto feed = [&](std::string_view bytes) {
    for (const std::string_view chunk : chunks_of(bytes)) peer.feed(chunk);
  };
  const auto feed_message = [&](const std::string& payload) {
    wire::Envelope envelope;
    std::ignore = wire::parse_envelope(payload, {}, envelope);
    feed(wire::encode_frame(protocol.framing, envelope.kind(), payload));
  };

  for (input.remove_prefix(1); !input.empty();) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    const std::string_view rest = line.substr(std::min<std::size_t>(line.size(), 1));
    const auto chosen = calls.empty() ? 0 : calls[rest.size() % calls.size()].id.value_or(0);
    switch (line.empty() ? '\n' : line[0]) {
      case 'c': make_call(); break;
      case 's': outbox.sent = outbox.messages.size(); break;
      case 'a': peer.abandon(chosen, Failure()); break;
      case 'r': feed_message(wire::encode_result(protocol.id_json(chosen), rest)); break;
      case 'm': feed_message(std::string(rest)); break;
      default: feed(line);
    }
  }
  peer.end_input();
  peer.close(Failure());
  bool posted_work_done = false;
  process::post(*loop, [&] { posted_work_done = true; });
  process::run_until(*loop, [&] { return posted_work_done; });

  require(closings == 1 && peer.calls_in_flight() == 0);
  require(std::ranges::all_of(calls, [](const Call& call) { return call.endings == 1; }));
  // Whatever came in, only whole frames went out.
  wire::FrameDecoder decoder(protocol.framing, protocol.max_message_bytes);
  for (std::string_view message : outbox.messages) {
    if (message.empty()) continue;
    const auto event = decoder.next(message);
    require(wire::is_valid_json(std::get<wire::Frame>(event).payload) && message.empty());
  }
}

}  // namespace plugboard::fuzz
