#include "plugboard/http/session.hpp"

#include <algorithm>
#include <limits>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <fmt/core.h>

#include "plugboard/http/origins.hpp"
#include "plugboard/http/patience.hpp"
#include "plugboard/http/request_parser.hpp"
#include "plugboard/http/response_head.hpp"
#include "plugboard/process/pipe_ends.hpp"
#include "plugboard/rpc/memory_failures.hpp"

// g++ 12 miscompiles some temporaries inside a co_await expression, so every operand here is a named variable, a
// reference or a trivial value. It also turns a co_await on the right of && in a loop's condition into a trap.
namespace plugboard::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using boost::system::error_code;
using Executor = EventLoop::executor_type;
template <typename Result>
using Task = asio::awaitable<Result, Executor>;

constexpr auto kAsResult = asio::as_tuple(asio::use_awaitable_t<Executor>());
constexpr std::size_t kReadBytes = 64 * 1024;
// A client that is sending a body gets its time anew for each this many bytes.
constexpr std::size_t kProgressBytes = 4 * 1024;
constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";

Response internal_error(std::string message) {
  Response response = error_response({.code = "internal_error", .message = std::move(message)});
  response.status = 500;
  return response;
}

class BeastSession final : public Session, public std::enable_shared_from_this<BeastSession> {
 public:
  BeastSession(Socket socket, std::shared_ptr<const ServerOptions> options, std::shared_ptr<const Service> service)
      : socket_(std::move(socket)),
        options_(std::move(options)),
        service_(std::move(service)),
        budget_(process::MemoryBudget::of(loop())),
        held_(budget_),
        patience_(loop(), options_->client_timeout, {[this] { return look_at_client(); }, [this] { close(); }}),
        wake_(socket_.get_executor(), Clock::time_point::max()) {}

  Task<void> run(std::optional<Response> turn_away) {
    if (turn_away) {
      co_await refuse(std::move(*turn_away));
    } else {
      co_await serve_requests();
    }
  }

  void finish() override {
    finishing_ = true;
    if (!busy_) close();
  }

  void close() override {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    patience_.end();
    wake_.cancel();
    response_.reset();
    if (on_client_gone_) process::call_guarded(loop(), std::exchange(on_client_gone_, nullptr));
  }

 private:
  // One for each request, so that a late answer cannot pass for that to the next, and a lost one leaves no client
  // waiting.
  class RequestResponder final : public Responder {
   public:
    explicit RequestResponder(std::weak_ptr<BeastSession> session) : session_(std::move(session)) {}
    RequestResponder(const RequestResponder&) = delete;
    RequestResponder& operator=(const RequestResponder&) = delete;
    ~RequestResponder() override {
      if (const auto session = session_.lock()) session->note_lost_request();
    }

    void respond(Response response) override {
      if (const auto session = session_.lock()) session->respond(std::move(response));
      session_.reset();
    }
    void when_client_gone(std::function<void()> on_gone) override {
      if (const auto session = session_.lock()) return session->when_client_gone(std::move(on_gone));
    }

   private:
    std::weak_ptr<BeastSession> session_;
  };

  [[nodiscard]] EventLoop& loop() { return socket_.get_executor().context(); }

  void respond(Response response) {
    if (has_line_end_in_head(response)) response = internal_error("a header of the response has a line end in it");
    if (const std::size_t size = response.body.size();
        size > process::MemoryBudget::kSmallBytes && sends_body(response) && !budget_->has_room_for(size)) {
      const std::string what = fmt::format("the reply of {} bytes to a request that was carried out", size);
      response = error_response(rpc::no_room_for(what, *budget_).with(Outcome::outcome_unknown));
    }
    on_client_gone_ = nullptr;
    if (socket_.is_open()) {
      held_.set(response.body.size());
      response_ = std::move(response);
    }
    wake_.cancel();
  }

  // It must not allocate, since a failed allocation is the likely cause.
  void note_lost_request() {
    is_request_lost_ = true;
    wake_.cancel();
  }

  void when_client_gone(std::function<void()> on_gone) {
    if (!socket_.is_open()) return process::post(loop(), std::move(on_gone));
    on_client_gone_ = std::move(on_gone);
  }

  // One coroutine for all, since its frame is too large for Asio to reuse.
  Task<void> serve_requests() {
    for (bool keep_alive = true; keep_alive && !finishing_;) {
      RequestParser parser(options_->max_body_bytes, budget_);
      await_request(parser);
      // The other clients go first. By then this one's next request has often come, which spares a read in vain.
      co_await asio::post(socket_.get_executor(), kAsResult);
      error_code error = parser.take_from(buffer_);
      while (!error && !parser.is_header_done()) {
        const auto space = buffer_.prepare(kProgressBytes);
        const auto [read_error, bytes] = co_await socket_.async_read_some(space, kAsResult);
        buffer_.commit(bytes);
        error = read_error ? parser.error_for(read_error) : parser.take_from(buffer_);
      }
      Request request = take_head(parser, error);
      std::optional<Response> refusal = error ? parser.answer_to(error) : service_->screen(request);
      if (!error && !refusal) refusal = parser.refusal_of_body();

      if (!error && !refusal && !parser.is_done()) {
        parser.eager(true);
        error = parser.take_from(buffer_);
        if (!error && !parser.is_done()) error = co_await read_body(&parser);
        if (error) refusal = parser.answer_to(error);
      }
      if (refusal) {
        parser.take_body();
        co_await refuse(std::move(*refusal));
      }
      if (refusal || error) co_return;

      request.body = parser.take_body();
      handle(std::move(request));
      while (must_wait_for_response()) co_await wake_.async_wait(kAsResult);
      if (!response_) co_return;

      Response response = *std::exchange(response_, std::nullopt);
      keep_alive = parser.keep_alive() && !finishing_;
      if (response.stream && sends_body(response)) {
        keep_alive = keep_alive && version_ >= 11;
        error = co_await send_stream(std::move(response), keep_alive);
      } else {
        Unsent unsent = begin_sending(std::move(response), keep_alive);
        if (!unsent.is_done()) error = co_await send_rest(std::move(unsent));
      }
      held_.set(0);
      stop_watching_client();
      sent_ahead_ = 0;
      if (error) co_return;
    }
  }

  void await_request(const RequestParser& parser) {
    busy_ = false;
    patience_.expect_progress();
    awaited_request_ = &parser;
  }

  Request take_head(RequestParser& parser, error_code error) {
    awaited_request_ = nullptr;
    busy_ = true;
    version_ = error ? 11 : parser.version();
    Request request = parser.take_head();
    wants_only_head_ = request.method == "HEAD";
    reading_origin_ = service_->reading_origin(request);
    return request;
  }

  bool must_wait_for_response() {
    if (std::exchange(is_request_lost_, false)) respond(internal_error("the route's handler gave no answer"));
    is_waiting_ = !response_ && socket_.is_open();
    if (!is_waiting_) return false;
    // A call has a deadline of its own, while a turn lasts until its client leaves.
    if (input_ended_ && on_client_gone_) patience_.expect_progress();
    probe_client("H");
    return true;
  }

  void handle(Request request) {
    patience_.suspend();
    const auto responder = std::make_shared<RequestResponder>(weak_from_this());
    process::call_guarded(loop(), [&] {
      try {
        service_->handle(std::move(request), responder);
      } catch (const std::bad_alloc&) {
        responder->respond(error_response(rpc::allocation_failed_for("the request").with(Outcome::outcome_unknown)));
      } catch (...) {
        responder->respond(internal_error("the route's handler failed"));
        finishing_ = true;
        throw;
      }
    });
    is_waiting_ = !response_;
    if (is_waiting_ && socket_.is_open()) patience_.look_soon();
  }

  Task<error_code> read_body(RequestParser* parser) {
    if (version_ >= 11 && parser->expects_continue()) {
      const auto go_on = asio::buffer(kContinue);
      co_await asio::async_write(socket_, go_on, kAsResult);
    }
    error_code error;
    for (std::size_t due = 0; !error && !parser->is_done();) {
      if (parser->body_bytes() >= due) {
        patience_.expect_progress();
        due = parser->body_bytes() + kProgressBytes;
      }
      // Beast reads no more at a time than the buffer has room for.
      buffer_.reserve(std::clamp(parser->body_bytes() / 2, kProgressBytes, kReadBytes));
      // It would grow for as long as a chunk's extension or a trailer goes on.
      buffer_.max_size(std::max<std::size_t>(buffer_.capacity(), RequestParser::kMaxHeaderBytes));
      held_.set(buffer_.capacity());
      const auto [read_error, bytes] = co_await beast::async_read_some(socket_, buffer_, *parser, kAsResult);
      error = read_error;
    }
    buffer_.max_size(std::numeric_limits<std::ptrdiff_t>::max());
    if (error) buffer_.clear();
    if (buffer_.capacity() > kProgressBytes) buffer_.shrink_to_fit();
    held_.set(0);
    co_return error;
  }

  // Closing with input unread would reset the connection, and a client still sending would never see the answer.
  Task<void> refuse(Response response) {
    Unsent unsent = begin_sending(std::move(response), false);
    error_code error = co_await send_rest(std::move(unsent));
    if (!error) std::ignore = socket_.shutdown(Socket::shutdown_send, error);
    busy_ = false;
    // What is read is dropped, so one place serves every connection.
    thread_local std::string dropped(kReadBytes, '\0');
    const auto space = asio::buffer(dropped);
    while (!error && !finishing_) {
      const auto [read_error, bytes] = co_await socket_.async_read_some(space, kAsResult);
      error = read_error;
    }
  }

  [[nodiscard]] bool sends_body(const Response& response) const { return !wants_only_head_ && may_have_body(response); }

  std::string make_head(Response& response, bool keep_alive) const {
    if (!reading_origin_.empty()) share_with(reading_origin_, response);
    return head_for(response, version_, keep_alive);
  }

  // Asio asks this before each write, for the most to write.
  auto while_client_reads() {
    return [this](error_code error, std::size_t /*written*/) -> std::size_t {
      patience_.expect_progress();
      return error ? 0 : 4 * kReadBytes;
    };
  }

  struct Unsent {
    std::string head;
    std::string body;
    std::size_t sent;  // Of both together.

    [[nodiscard]] bool is_done() const { return sent == head.size() + body.size(); }
    [[nodiscard]] std::array<asio::const_buffer, 2> parts() const {
      return {asio::buffer(head) + sent, asio::buffer(body) + (sent - std::min(sent, head.size()))};
    }
  };

  // A small response goes at once, with no turn of the loop. An error shows again in `send_rest`.
  Unsent begin_sending(Response response, bool keep_alive) {
    Unsent unsent{make_head(response, keep_alive), {}, sent_ahead_};
    if (!sends_body(response)) response.body.clear();
    if (response.body.size() > kLargestBodyInHead) {
      unsent.body = std::move(response.body);
      return unsent;
    }
    unsent.head += response.body;
    error_code later;
    unsent.sent += socket_.write_some(asio::buffer(unsent.head) + unsent.sent, later);
    return unsent;
  }

  Task<error_code> send_rest(Unsent unsent) {
    const auto parts = unsent.parts();
    const auto condition = while_client_reads();
    const auto [error, bytes] = co_await asio::async_write(socket_, parts, condition, kAsResult);
    co_return error;
  }

  Task<error_code> send_stream(Response response, bool keep_alive) {
    const std::string head = make_head(response, keep_alive);
    patience_.expect_progress();
    const auto unsent_head = asio::buffer(head) + sent_ahead_;
    auto [error, bytes] = co_await asio::async_write(socket_, unsent_head, kAsResult);
    watch_client();

    for (bool more = true; more && !error;) {
      std::string piece;
      more = response.stream->read(piece);
      if (!piece.empty() || !more) {
        error = co_await send_piece(std::move(piece), !more);
        continue;
      }
      held_.set(0);
      patience_.suspend();
      if (input_ended_) patience_.expect_progress();
      // A chunk's size may start with a zero.
      probe_client(version_ >= 11 ? "0" : response.stream->filler());
      response.stream->when_ready(while_alive(weak_from_this(), [](BeastSession& self) { self.wake_.cancel(); }));
      error = co_await wait_for_more(response.stream->keep_alive());
    }
    co_return error;
  }

  Task<error_code> wait_for_more(std::string_view keep_alive) {
    if (!socket_.is_open()) co_return asio::error::connection_aborted;
    if (!keep_alive.empty()) wake_.expires_after(options_->keep_alive);
    const auto [woken] = co_await wake_.async_wait(kAsResult);
    wake_.expires_at(Clock::time_point::max());
    if (!socket_.is_open()) co_return asio::error::connection_aborted;
    if (woken) co_return error_code();
    std::string piece(keep_alive);
    co_return co_await send_piece(std::move(piece), false);
  }

  Task<error_code> send_piece(std::string piece, bool last) {
    if (version_ >= 11) {
      if (!piece.empty()) piece = boost::beast::buffers_to_string(beast::make_chunk(asio::buffer(piece)));
      if (last) piece += boost::beast::buffers_to_string(beast::make_chunk_last());
    }
    held_.set(piece.size());
    const auto condition = while_client_reads();
    const auto [error, bytes] = co_await asio::async_write(socket_, asio::buffer(piece), condition, kAsResult);
    co_return error;
  }

  // A disconnect shows only to a reader, and a quiet turn may write nothing for a long time.
  void watch_client() {
    if (input_ended_ || std::exchange(watching_, true)) return;
    socket_.async_wait(Socket::wait_read, [self = shared_from_this(), watch = watches_ended_](error_code error) {
      if (watch != self->watches_ended_) return;
      self->watching_ = false;
      if (!error)
        self->buffer_.commit(self->socket_.read_some(self->buffer_.prepare(RequestParser::kMaxHeaderBytes), error));
      if (error == asio::error::eof) {
        self->input_ended_ = true;
        self->wake_.cancel();
      } else if (error && error != asio::error::would_block) {
        self->close();
      } else if (self->buffer_.size() < kReadBytes) {
        self->watch_client();
      }
    });
  }

  // A client that has only shut its sending side looks like one that has gone, until it is sent a byte: the one that
  // has gone answers with a reset. `harmless` must fit in front of whatever comes next. If it leaves later, nothing
  // shows that, so a silence with no end of its own needs a limit from here on.
  void probe_client(std::string_view harmless) {
    if (!input_ended_ || std::exchange(probed_, true)) return;
    socket_.async_wait(Socket::wait_error, while_alive(weak_from_this(), [](BeastSession& self, error_code error) {
                         if (error != asio::error::operation_aborted) self.close();
                       }));
    error_code ignored;
    sent_ahead_ = socket_.write_some(asio::buffer(harmless), ignored);
  }

  void stop_watching_client() {
    if (!std::exchange(watching_, false)) return;
    ++watches_ended_;
    error_code ignored;
    std::ignore = socket_.cancel(ignored);
  }

  // True if it has begun a request, or taken bytes that the system was holding for it, since the last look.
  bool look_at_client() {
    // Watching costs two system calls, which a quick request is spared.
    if (is_waiting_) watch_client();
    const bool has_begun = awaited_request_ && awaited_request_->got_some();
    if (has_begun) awaited_request_ = nullptr;
    const std::size_t in_transit = process::unacknowledged_bytes(socket_.native_handle());
    return std::exchange(in_transit_, in_transit) > in_transit || has_begun;
  }

  Socket socket_;
  std::shared_ptr<const ServerOptions> options_;
  std::shared_ptr<const Service> service_;
  boost::beast::flat_buffer buffer_;
  std::shared_ptr<process::MemoryBudget> budget_;
  process::Claim held_;  // The buffer for a body, or what is being sent.
  Patience patience_;
  const RequestParser* awaited_request_ = nullptr;  // Until its first bytes have been seen.
  std::size_t in_transit_ = 0;
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> wake_;  // Cancelled to wake.
  std::optional<Response> response_;
  std::function<void()> on_client_gone_;
  unsigned version_ = 11;
  std::string_view reading_origin_;
  std::uint64_t watches_ended_ = 0;
  std::size_t sent_ahead_ = 0;  // By the probe, of a head that is still to come.
  bool wants_only_head_ = false;
  bool is_waiting_ = false;  // For a handler's answer.
  bool is_request_lost_ = false;
  bool watching_ = false;
  bool input_ended_ = false;
  bool probed_ = false;
  bool busy_ = false;
  bool finishing_ = false;
};

}  // namespace

std::shared_ptr<Session> Session::start(Socket socket, std::shared_ptr<const ServerOptions> options,
                                        std::shared_ptr<const Service> service, std::optional<Response> turn_away,
                                        std::function<void(const Session*)> on_closed) {
  const Executor executor = socket.get_executor();
  error_code ignored;
  std::ignore = socket.set_option(asio::ip::tcp::no_delay(true), ignored);
  std::ignore = socket.non_blocking(true, ignored);
  auto session = std::make_shared<BeastSession>(std::move(socket), std::move(options), std::move(service));
  asio::co_spawn(executor, session->run(std::move(turn_away)),
                 [session, on_closed = std::move(on_closed)](const std::exception_ptr& bug) {
                   session->close();
                   on_closed(session.get());
                   if (bug) std::rethrow_exception(bug);
                 });
  return session;
}

}  // namespace plugboard::http
