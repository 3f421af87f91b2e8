#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/memory_budget.hpp"
#include "plugboard/process/pipes.hpp"
#include "plugboard/rpc/call_handle.hpp"
#include "plugboard/rpc/protocol.hpp"
#include "plugboard/rpc/result.hpp"

namespace plugboard::rpc {

struct Draft;
class LargeInput;
struct Outgoing;

struct Deadline {
  Duration length;
  std::string_view setting;  // A literal, named in the error so that the reader knows what to change.
};

struct CallOptions {
  std::optional<Deadline> deadline = {};
  std::shared_ptr<CallHandle> handle = {};
  // A call that helps others to end, such as a cancel. It does not count against `max_calls`.
  bool is_control = false;
  // For a caller that must know at once whether the request can be sent. Even a large one is then checked on the loop.
  bool is_checked_at_once = false;
};

struct ConnectionLimits {
  std::size_t max_calls = 1024;                     // In flight at once.
  std::size_t max_queued_bytes = 64 * 1024 * 1024;  // Written, but not yet taken by the peer.
};

// One two-way JSON-RPC conversation. It owns no descriptor: bytes come in through `feed` and leave through an Outbox.
//
// Handlers run in wire order. They may call any function here, but the owner must keep the connection alive until
// the function or timer that ran them has returned; `keep_alive` is for that.
class Connection {
 public:
  using CallId = std::uint64_t;

  // An envelope is valid only during the call.
  struct Handlers {
    std::function<void(const wire::Envelope&)> on_request = {};  // With none, the answer is "method not found".
    std::function<void(const wire::Envelope&)> on_notification = {};
    // For a dialect whose responses may hold neither result nor error: it takes over ending the call.
    std::function<void(const wire::Envelope&, const std::string& method, ReplyHandler)> on_indirect_response = {};
    std::function<void(std::string_view)> on_discarded = {};  // Says what was skipped, and why.
    // A notification that was skipped as invalid, with those of its members that could be read.
    std::function<void(const wire::Envelope&, const Failure&)> on_damaged_notification = {};
    // A line that was skipped, and that has no id by which to answer it.
    std::function<void(const wire::Finding&)> on_unreadable = {};
    std::function<void(const Failure&)> on_closed = {};  // Comes before the open calls fail.
    std::function<std::shared_ptr<void>()> keep_alive = {};
    // These see each evident secret in a message that is sent, and what may be quoted of an invalid frame.
    std::function<void(wire::JsonView)> on_secret = {};
    std::function<void(std::string_view)> on_invalid_frame = {};
    // Makes each failure that the peer has a part in fit to be shown.
    std::function<Failure(Failure)> explain = {};
    // An array in place of a message. Unless this returns true, it is invalid as ever.
    std::function<bool(wire::JsonView)> on_batch = {};
    // With these and `keep_alive`, large messages are checked on another thread, and keep their order. The owner feeds
    // as little as it can while it is held, and answers `resume_input` by feeding no bytes.
    std::function<process::Hold()> hold_input = {};
    std::function<void()> resume_input = {};
  };

  // `peer` is the subject of error messages, such as `plugin "weather"`.
  Connection(EventLoop& loop, const Protocol& protocol, process::Outbox& outbox, std::string peer, Handlers handlers,
             ConnectionLimits limits = {});
  ~Connection();

  // Nothing is sent that our own side of the protocol would reject. Returns no id for a call that was refused at once.
  std::optional<CallId> call(std::string_view method, std::string_view params, std::optional<Deadline> deadline,
                             ReplyHandler on_reply);
  std::optional<CallId> call_with(const CallOptions& options, std::string_view method, std::string_view params,
                                  ReplyHandler on_reply);
  // Gives an open call a deadline from now, unless it has an earlier one.
  void limit(CallId call, Deadline deadline);
  // Ends an open call now. Its reply, should it come, is discarded.
  void abandon(CallId call, const Failure& why);
  std::optional<Failure> notify(std::string_view method, std::string_view params);
  // The same, with the message's place in the outbox.
  Result<process::Outbox::Ticket> queue_notification(std::string_view method, std::string_view params);
  // An answer that the protocol cannot carry is replaced by an error that says why.
  void respond(std::string_view id, std::string_view result);
  void respond_error(std::string_view id, std::string_view error);

  // If handlers throw, all the bytes are still read, and the first exception then comes out.
  void feed(std::string_view bytes);
  // For a message that something else has already cut out of its stream.
  void receive(const wire::Frame& frame);
  // Where bad messages are only skipped, a last line without its line end is still read.
  void end_input();
  // What is wrong with the input, if it ends here.
  [[nodiscard]] std::optional<wire::Finding> finding_at_end() const { return decoder_.finish(); }
  // What has come of a message that is not yet whole.
  [[nodiscard]] std::string_view unfinished_input() const { return decoder_.unfinished(); }
  // Of that, and of a large message that is being checked.
  [[nodiscard]] std::size_t held_input_bytes() const;
  // Fails every open call, and every later one. Only the first reason counts.
  void close(Failure why);
  // By `Handlers::explain`, for a failure that does not come from this connection.
  [[nodiscard]] Failure explained(Failure failure) const;

  [[nodiscard]] const std::optional<Failure>& closed() const { return closed_; }
  [[nodiscard]] EventLoop& loop() const { return loop_; }
  [[nodiscard]] const Protocol& protocol() const { return protocol_; }
  [[nodiscard]] process::Outbox& outbox() const { return outbox_; }
  [[nodiscard]] const std::string& peer() const { return peer_; }
  [[nodiscard]] std::size_t calls_in_flight() const { return calls_.size(); }
  [[nodiscard]] std::uint64_t discarded_replies() const { return discarded_replies_; }

 private:
  struct Call {
    CallId id = 0;
    std::string method;
    ReplyHandler on_reply;
    process::Outbox::Ticket ticket = 0;
    std::shared_ptr<CallHandle> handle;
    bool is_control = false;
    Clock::time_point expiry = Clock::time_point::max();
    Deadline deadline = {};
    std::unique_ptr<Failure> suspicion = {};  // That its reply has come, damaged.
  };
  // By id. Most end in their order, for which a map would keep rebalancing.
  using Calls = std::deque<std::unique_ptr<Call>>;

  // Open calls.
  [[nodiscard]] std::optional<Failure> obstacle_to_call(const CallOptions& options) const;
  Call& add_call(CallId id);
  Calls::iterator find_call(CallId id);
  Calls::iterator find_call(wire::JsonView id);
  std::unique_ptr<Call> take(const Calls::iterator& call);
  void keep_for_reuse(std::unique_ptr<Call> ended);
  void fail(const Calls::iterator& call, const Failure& why);
  void set_deadline(Call& call, Deadline deadline);
  void wake_at(Clock::time_point time);

  // Input.
  void receive_all(std::string_view bytes, std::exception_ptr& first_thrown);
  [[nodiscard]] bool should_scan_aside(const wire::Frame& frame) const;
  void scan_aside(const wire::Frame& frame);
  void receive_large();
  // `result` is a copy of the message's, or empty.
  void receive_scanned(const wire::Frame& frame, const wire::Envelope& message, std::optional<wire::Finding>&& finding,
                       std::string&& result);
  void pass_on(const wire::Envelope& message);
  void receive_response(const wire::Envelope& response, std::string&& result);
  [[nodiscard]] Result<Reply> read_reply(const Call& call, const wire::Envelope& response) const;
  void drop_input_if_closed();

  // In connection_sending.cpp.
  Result<process::Outbox::Ticket> send(Draft&& draft);
  Result<process::Outbox::Ticket> send_request(Draft&& draft);
  void prepare_aside(Draft&& draft, process::Outbox::Ticket place);
  void finish_sending(CallId id, process::Outbox::Ticket place, Result<Outgoing> outgoing);
  [[nodiscard]] std::optional<Failure> obstacle_to_send(const Draft& draft) const;
  [[nodiscard]] bool has_room_for(wire::MessageKind kind, std::size_t bytes) const;
  void send_response(std::string_view id, std::string payload, std::string_view content);

  // In connection_bad_input.cpp.
  void receive_invalid(const wire::Frame& frame, const wire::Envelope& partial, const wire::Finding& finding);
  void receive_stray(const wire::Envelope& response);
  void skip(const wire::Frame& frame, const wire::Envelope& partial, const wire::Finding& finding);
  void suspect_reply(std::string_view line, const wire::Finding& finding);
  void report_discarded(std::string_view what) const;

  // In connection_timeouts.cpp.
  void expire_calls();
  void expire(CallId id);
  [[nodiscard]] Failure timeout(const Call& call) const;

  EventLoop& loop_;
  Protocol protocol_;
  process::Outbox& outbox_;
  std::string peer_;
  Handlers handlers_;
  ConnectionLimits limits_;
  std::shared_ptr<process::MemoryBudget> budget_;
  wire::FrameDecoder decoder_;
  std::shared_ptr<LargeInput> large_input_;  // All later input waits for it.
  bool input_has_ended_ = false;
  bool feeding_ = false;
  std::string fed_meanwhile_;
  Calls calls_;
  std::unique_ptr<Call> spare_call_;
  std::size_t control_calls_ = 0;
  CallId next_id_;
  // One timer serves all calls, and is not touched when a call ends, so a call costs no system call for its deadline.
  process::Timer timer_;
  Clock::time_point next_wake_ = Clock::time_point::max();
  std::uint64_t discarded_replies_ = 0;
  std::vector<CallId> given_up_;  // The latest, if a stray reply would end the connection.
  std::string last_unknown_id_;
  std::optional<Failure> closed_;
};

}  // namespace plugboard::rpc
