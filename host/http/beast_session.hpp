#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>

#include "plugboard/http/client_timeout.hpp"
#include "plugboard/http/request_parser.hpp"
#include "plugboard/http/response_head.hpp"
#include "plugboard/http/session.hpp"

namespace plugboard::http {

// The one implementation of Session, and the host's only coroutines.
// g++ 12 miscompiles some temporaries inside a co_await expression, so every operand is a named variable, a reference
// or a trivial value. It also turns a co_await on the right of && in a loop's condition into a trap.
class BeastSession final : public Session, public std::enable_shared_from_this<BeastSession> {
 public:
  using Executor = EventLoop::executor_type;
  template <typename Value>
  using Task = boost::asio::awaitable<Value, Executor>;

  BeastSession(Socket socket, std::shared_ptr<const ServerOptions> options, std::shared_ptr<const Service> service);

  Task<void> run(std::optional<Response> turn_away);
  void finish() override;
  void close() override;

 private:
  using error_code = boost::system::error_code;
  class RequestResponder;

  struct Unsent {
    std::string head;
    std::string body;
    std::size_t sent;  // Of both together.

    [[nodiscard]] bool is_done() const { return sent == head.size() + body.size(); }
    [[nodiscard]] std::array<boost::asio::const_buffer, 2> parts() const {
      return {boost::asio::buffer(head) + sent, boost::asio::buffer(body) + (sent - std::min(sent, head.size()))};
    }
  };

  static constexpr auto kAsResult = boost::asio::as_tuple(boost::asio::use_awaitable_t<Executor>());
  static constexpr std::size_t kReadBytes = 64 * 1024;

  [[nodiscard]] EventLoop& loop() { return socket_.get_executor().context(); }
  [[nodiscard]] bool sends_body(const Response& response) const { return !wants_only_head_ && may_have_body(response); }
  // Asio asks this before each write, for the most to write.
  auto while_client_reads() {
    return [this](error_code error, std::size_t /*written*/) -> std::size_t {
      timeout_.expect_progress();
      return error ? 0 : 4 * kReadBytes;
    };
  }

  // session.cpp: from a request's first byte to its handler's answer.
  Task<void> serve_requests();
  void await_request(const RequestParser& parser);
  Request take_head(RequestParser& parser, error_code error);
  Task<error_code> read_body(RequestParser* parser);
  Task<void> refuse(Response response);
  void handle(Request request);
  bool must_wait_for_response();
  void respond(Response response);
  void note_lost_request();
  void when_client_gone(std::function<void()> on_gone);

  // session_sending.cpp: writing that answer.
  std::string make_head(Response& response, bool keep_alive) const;
  Unsent begin_sending(Response response, bool keep_alive);
  Task<error_code> send_rest(Unsent unsent);
  Task<error_code> send_stream(Response response, bool keep_alive);
  Task<error_code> wait_for_more(std::string_view keep_alive);
  Task<error_code> send_piece(std::string piece, bool is_last);

  // session_watching.cpp: noticing meanwhile that the client has gone or stalled.
  void watch_client();
  void probe_client(std::string_view harmless);
  void stop_watching_client();
  bool look_at_client();

  Socket socket_;
  std::shared_ptr<const ServerOptions> options_;
  std::shared_ptr<const Service> service_;
  boost::beast::flat_buffer buffer_;
  std::shared_ptr<process::MemoryBudget> budget_;
  process::Claim held_;  // The buffer for a body, or what is being sent.
  ClientTimeout timeout_;
  const RequestParser* awaited_request_ = nullptr;  // Until its first bytes have been seen.
  std::size_t in_transit_ = 0;                      // Bytes that the client had not acknowledged at the last look.
  boost::asio::basic_waitable_timer<Clock, boost::asio::wait_traits<Clock>, Executor> wake_;  // Cancelled to wake.
  std::optional<Response> response_;
  std::function<void()> on_client_gone_;
  unsigned version_ = kHttp11;
  std::string_view reading_origin_;
  std::uint64_t watches_ended_ = 0;  // By it, the handler of a cancelled watch knows that it is stale.
  std::size_t sent_ahead_ = 0;       // By the probe, of a head that is still to come.
  bool wants_only_head_ = false;
  bool is_waiting_ = false;  // For a handler's answer.
  bool is_request_lost_ = false;
  bool is_watching_ = false;
  bool has_input_ended_ = false;
  bool has_probed_ = false;
  bool is_busy_ = false;  // With a request.
  bool is_finishing_ = false;
};

}  // namespace plugboard::http
