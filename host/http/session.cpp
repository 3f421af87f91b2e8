#include "plugboard/http/session.hpp"

#include <algorithm>

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <fmt/core.h>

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
using Parser = beast::request_parser<beast::string_body>;

constexpr auto kAsResult = asio::as_tuple(asio::use_awaitable_t<Executor>());
constexpr std::uint32_t kMaxHeaderBytes = 16 * 1024;
constexpr std::size_t kReadBytes = 64 * 1024;
constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";

Request head_of(const Parser& parser) {
  Request request{parser.get().method_string(), parser.get().target()};
  request.headers.reserve(static_cast<std::size_t>(std::distance(parser.get().begin(), parser.get().end())));
  for (const auto& field : parser.get()) request.headers.emplace_back(field.name_string(), field.value());
  return request;
}

Response internal_error(std::string message) {
  Response response = error_response({.code = "internal_error", .message = std::move(message)});
  response.status = 500;
  return response;
}

bool has_line_end_in_head(const Response& response) {
  const auto has_line_end = [](std::string_view text) {
    return text.find('\r') != std::string_view::npos || text.find('\n') != std::string_view::npos;
  };
  return has_line_end(response.content_type) || std::ranges::any_of(response.headers, [&](const auto& header) {
           return has_line_end(header.first) || has_line_end(header.second);
         });
}

bool may_have_body(const Response& response) { return response.status != 204 && response.status != 304; }

// Written directly, as Beast's serializer costs a tenth of a small call.
std::string head_for(const Response& response, unsigned version, bool keep_alive) {
  const bool is_old = version < 11;
  const std::string_view reason = beast::obsolete_reason(beast::int_to_status(response.status));
  std::string head;
  head.reserve(256);
  head.append(is_old ? "HTTP/1.0 " : "HTTP/1.1 ").append(std::to_string(response.status)).append(" ").append(reason);
  const auto add = [&head](std::string_view name, std::string_view value) {
    head.append("\r\n").append(name).append(": ").append(value);
  };
  add("Content-Type", response.content_type);
  add("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) add(name, value);
  if (keep_alive == is_old) add("Connection", keep_alive ? "keep-alive" : "close");
  if (response.stream) add("Cache-Control", "no-store");
  if (may_have_body(response)) {
    if (!response.stream) add("Content-Length", std::to_string(response.body.size()));
    if (response.stream && !is_old) add("Transfer-Encoding", "chunked");
  }
  head.append("\r\n\r\n");
  return head;
}

class BeastSession final : public Session, public Responder, public std::enable_shared_from_this<BeastSession> {
 public:
  BeastSession(Socket socket, std::shared_ptr<const ServerOptions> options, std::shared_ptr<const Service> service)
      : socket_(std::move(socket)),
        options_(std::move(options)),
        service_(std::move(service)),
        watchdog_(socket_.get_executor().context()),
        wake_(socket_.get_executor(), Clock::time_point::max()) {}

  Task<void> run(std::optional<Response> turn_away) {
    check_patience();
    if (turn_away) {
      co_await refuse(std::move(*turn_away));
    } else {
      for (bool more = true; more && !finishing_;) more = co_await serve_request();
    }
  }

  void finish() override {
    finishing_ = true;
    if (!busy_) close();
  }

  void close() override {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    watchdog_.cancel();
    wake_.cancel();
    response_.reset();
    if (on_client_gone_)
      process::call_guarded(socket_.get_executor().context(), std::exchange(on_client_gone_, nullptr));
  }

  void respond(Response response) override {
    on_client_gone_ = nullptr;
    if (has_line_end_in_head(response)) response = internal_error("a header of the response has a line end in it");
    if (socket_.is_open()) response_ = std::move(response);
    wake_.cancel();
  }

  void when_client_gone(std::function<void()> on_gone) override {
    on_client_gone_ = std::move(on_gone);
    watch_client();
  }

 private:
  // False if the connection cannot take another request.
  Task<bool> serve_request() {
    Parser parser;
    parser.header_limit(kMaxHeaderBytes);
    parser.body_limit(options_->max_body_bytes);
    busy_ = false;
    expect_progress();
    auto [error, bytes] = co_await beast::async_read_header(socket_, buffer_, parser, kAsResult);
    busy_ = true;
    version_ = error ? 11 : parser.get().version();
    Request request = head_of(parser);
    wants_only_head_ = request.method == "HEAD";
    std::optional<Response> refusal = error ? answer_to(error) : service_->screen(request);

    if (!error && !refusal && !parser.is_done()) {
      error = co_await read_body(&parser);
      if (error) refusal = answer_to(error);
    }
    if (refusal) co_await refuse(std::move(*refusal));
    if (refusal || error) co_return false;

    request.body = std::move(parser.get().body());
    deadline_.reset();
    handle(std::move(request));
    while (!response_ && socket_.is_open()) {
      probe_client("H");
      co_await wake_.async_wait(kAsResult);
    }
    if (!response_) co_return false;

    Response response = *std::exchange(response_, std::nullopt);
    bool keep_alive = parser.keep_alive() && !finishing_;
    if (response.stream && sends_body(response)) {
      keep_alive = keep_alive && version_ >= 11;
      error = co_await send_stream(std::move(response), keep_alive);
    } else {
      error = co_await send(std::move(response), keep_alive);
    }
    stop_watching_client();
    sent_ahead_ = 0;
    co_return keep_alive && !error;
  }

  void handle(Request request) {
    bool returned = false;
    process::call_guarded(socket_.get_executor().context(), [&] {
      service_->handle(std::move(request), shared_from_this());
      returned = true;
    });
    if (returned || response_) return;
    respond(internal_error("the route's handler failed"));
    // It may have kept the responder, and a late answer must not pass for that to the next request.
    finishing_ = true;
  }

  Task<error_code> read_body(Parser* parser) {
    if (version_ >= 11 && boost::beast::iequals(parser->get()[beast::field::expect], "100-continue")) {
      const auto go_on = asio::buffer(kContinue);
      co_await asio::async_write(socket_, go_on, kAsResult);
    }
    // Beast reads no more at a time than the buffer has room for.
    if (parser->content_length().value_or(kReadBytes) > buffer_.size()) buffer_.reserve(kReadBytes);
    const auto [error, bytes] = co_await beast::async_read(socket_, buffer_, *parser, kAsResult);
    co_return error;
  }

  // Nothing if the client has simply gone.
  [[nodiscard]] std::optional<Response> answer_to(error_code error) const {
    if (error == beast::error::body_limit) {
      return error_response(
          refusal(FailureKind::too_large, "body_too_large",
                  fmt::format("the body is over the limit of {} bytes (max-body-bytes)", options_->max_body_bytes)));
    }
    if (error == beast::error::header_limit) {
      return error_response(refusal(FailureKind::too_large, "headers_too_large",
                                    fmt::format("the headers are over the limit of {} bytes", kMaxHeaderBytes)));
    }
    if (error == beast::error::end_of_stream ||
        error.category() != make_error_code(beast::error::bad_method).category()) {
      return std::nullopt;
    }
    return error_response(refusal(FailureKind::bad_request, "invalid_http", "malformed HTTP: " + error.message()));
  }

  // Closing with input unread would reset the connection, and a client still sending would never see the answer.
  Task<void> refuse(Response response) {
    error_code error = co_await send(std::move(response), false);
    if (!error) std::ignore = socket_.shutdown(Socket::shutdown_send, error);
    busy_ = false;
    buffer_.clear();
    while (!error && !finishing_) {
      const auto space = buffer_.prepare(kReadBytes);
      const auto [read_error, bytes] = co_await socket_.async_read_some(space, kAsResult);
      error = read_error;
    }
  }

  [[nodiscard]] bool sends_body(const Response& response) const { return !wants_only_head_ && may_have_body(response); }

  Task<error_code> send(Response response, bool keep_alive) {
    const std::string head = head_for(response, version_, keep_alive);
    if (!sends_body(response)) response.body.clear();
    const std::array<asio::const_buffer, 2> parts{asio::buffer(head) + sent_ahead_, asio::buffer(response.body)};
    expect_progress();
    const auto [error, bytes] = co_await asio::async_write(socket_, parts, kAsResult);
    co_return error;
  }

  Task<error_code> send_stream(Response response, bool keep_alive) {
    const std::string head = head_for(response, version_, keep_alive);
    expect_progress();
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
      deadline_.reset();
      // A chunk's size may start with a zero.
      probe_client(version_ >= 11 ? "0" : response.stream->filler());
      response.stream->when_ready(while_alive(weak_from_this(), [](BeastSession& self) { self.wake_.cancel(); }));
      if (socket_.is_open()) co_await wake_.async_wait(kAsResult);
      if (!socket_.is_open()) error = asio::error::connection_aborted;
    }
    co_return error;
  }

  Task<error_code> send_piece(std::string piece, bool last) {
    if (version_ >= 11) {
      if (!piece.empty()) piece = boost::beast::buffers_to_string(beast::make_chunk(asio::buffer(piece)));
      if (last) piece += boost::beast::buffers_to_string(beast::make_chunk_last());
    }
    expect_progress();
    const auto [error, bytes] = co_await asio::async_write(socket_, asio::buffer(piece), kAsResult);
    co_return error;
  }

  // A disconnect shows only to a reader, and a quiet turn may write nothing for a long time.
  void watch_client() {
    if (input_ended_ || std::exchange(watching_, true)) return;
    socket_.async_wait(Socket::wait_read, [self = shared_from_this(), watch = watches_ended_](error_code error) {
      if (watch != self->watches_ended_) return;
      self->watching_ = false;
      if (!error) self->buffer_.commit(self->socket_.read_some(self->buffer_.prepare(kMaxHeaderBytes), error));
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
  // shows that, so from here on the silence has a limit too.
  void probe_client(std::string_view harmless) {
    if (!input_ended_) return;
    expect_progress();
    if (std::exchange(probed_, true)) return;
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

  // Only a time is noted, so that a request costs no timer operation. The watchdog looks at it when it wakes.
  void expect_progress() { deadline_ = Clock::now() + options_->client_timeout; }

  void check_patience() {
    const Duration left = deadline_ ? *deadline_ - Clock::now() : options_->client_timeout;
    if (left <= Duration::zero()) return close();
    watchdog_.start(left, [this] { check_patience(); });
  }

  Socket socket_;
  std::shared_ptr<const ServerOptions> options_;
  std::shared_ptr<const Service> service_;
  boost::beast::flat_buffer buffer_;
  process::Timer watchdog_;
  std::optional<Clock::time_point> deadline_;  // None while it is the client that waits.
  asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor> wake_;  // Never expires: cancelled to wake.
  std::optional<Response> response_;
  std::function<void()> on_client_gone_;
  unsigned version_ = 11;
  std::uint64_t watches_ended_ = 0;
  std::size_t sent_ahead_ = 0;  // By the probe, of a head that is still to come.
  bool wants_only_head_ = false;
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
