// Before changing a co_await expression here, see the note on g++ 12 in beast_session.hpp.
#include "plugboard/http/session.hpp"

#include <algorithm>
#include <limits>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/core.h>

#include "plugboard/http/beast_session.hpp"
#include "plugboard/rpc/memory_failures.hpp"

namespace plugboard::http {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using boost::system::error_code;

namespace {

// A client that is sending a body gets its time anew for each this many bytes.
constexpr std::size_t kProgressBytes = 4 * 1024;
constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";

Response internal_error(std::string message) {
  Response response = error_response({.code = "internal_error", .message = std::move(message)});
  response.status = 500;
  return response;
}

}  // namespace

// One for each request, so that a late answer cannot pass for that to the next, and a lost one leaves no client
// waiting.
class BeastSession::RequestResponder final : public Responder {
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
    if (const auto session = session_.lock()) session->when_client_gone(std::move(on_gone));
  }

 private:
  std::weak_ptr<BeastSession> session_;
};

BeastSession::BeastSession(Socket socket, std::shared_ptr<const ServerOptions> options,
                           std::shared_ptr<const Service> service)
    : socket_(std::move(socket)),
      options_(std::move(options)),
      service_(std::move(service)),
      budget_(process::MemoryBudget::of(loop())),
      held_(budget_),
      timeout_(loop(), options_->client_timeout, {[this] { return look_at_client(); }, [this] { close(); }}),
      wake_(socket_.get_executor(), Clock::time_point::max()) {}

BeastSession::Task<void> BeastSession::run(std::optional<Response> turn_away) {
  if (turn_away) {
    co_await refuse(std::move(*turn_away));
  } else {
    co_await serve_requests();
  }
}

void BeastSession::finish() {
  is_finishing_ = true;
  if (!is_busy_) close();
}

void BeastSession::close() {
  error_code ignored;
  std::ignore = socket_.close(ignored);
  timeout_.end();
  wake_.cancel();
  response_.reset();
  if (on_client_gone_) process::call_guarded(loop(), std::exchange(on_client_gone_, nullptr));
}

// One coroutine for all, since its frame is too large for Asio to reuse.
BeastSession::Task<void> BeastSession::serve_requests() {
  for (bool keep_alive = true; keep_alive && !is_finishing_;) {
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
      // This frees what has come of the body, since a refusal may linger.
      parser.take_body();
      co_await refuse(std::move(*refusal));
    }
    if (refusal || error) co_return;

    request.body = parser.take_body();
    handle(std::move(request));
    while (must_wait_for_response()) co_await wake_.async_wait(kAsResult);
    if (!response_) co_return;

    Response response = *std::exchange(response_, std::nullopt);
    keep_alive = parser.keep_alive() && !is_finishing_;
    if (response.stream && sends_body(response)) {
      keep_alive = keep_alive && version_ >= kHttp11;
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

void BeastSession::await_request(const RequestParser& parser) {
  is_busy_ = false;
  timeout_.expect_progress();
  awaited_request_ = &parser;
}

Request BeastSession::take_head(RequestParser& parser, error_code error) {
  awaited_request_ = nullptr;
  is_busy_ = true;
  version_ = error ? kHttp11 : parser.version();
  Request request = parser.take_head();
  wants_only_head_ = request.method == "HEAD";
  reading_origin_ = service_->reading_origin(request);
  return request;
}

BeastSession::Task<error_code> BeastSession::read_body(RequestParser* parser) {
  if (version_ >= kHttp11 && parser->expects_continue()) {
    const auto go_on = asio::buffer(kContinue);
    co_await asio::async_write(socket_, go_on, kAsResult);
  }
  error_code error;
  for (std::size_t due = 0; !error && !parser->is_done();) {
    if (parser->body_bytes() >= due) {
      timeout_.expect_progress();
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
BeastSession::Task<void> BeastSession::refuse(Response response) {
  Unsent unsent = begin_sending(std::move(response), /*keep_alive=*/false);
  error_code error = co_await send_rest(std::move(unsent));
  if (!error) std::ignore = socket_.shutdown(Socket::shutdown_send, error);
  is_busy_ = false;
  // What is read is dropped, so one place serves every connection.
  thread_local std::string dropped(kReadBytes, '\0');
  const auto space = asio::buffer(dropped);
  while (!error && !is_finishing_) {
    const auto [read_error, bytes] = co_await socket_.async_read_some(space, kAsResult);
    error = read_error;
  }
}

void BeastSession::handle(Request request) {
  timeout_.suspend();
  const auto responder = std::make_shared<RequestResponder>(weak_from_this());
  process::call_guarded(loop(), [&] {
    try {
      service_->handle(std::move(request), responder);
    } catch (const std::bad_alloc&) {
      responder->respond(error_response(rpc::allocation_failed_for("the request").with(Outcome::outcome_unknown)));
    } catch (...) {
      responder->respond(internal_error("the route's handler failed"));
      is_finishing_ = true;
      throw;
    }
  });
  is_waiting_ = !response_;
  if (is_waiting_ && socket_.is_open()) timeout_.look_soon();
}

bool BeastSession::must_wait_for_response() {
  if (std::exchange(is_request_lost_, false)) respond(internal_error("the route's handler gave no answer"));
  is_waiting_ = !response_ && socket_.is_open();
  if (!is_waiting_) return false;
  // A call has a deadline of its own, while a turn lasts until its client leaves.
  if (has_input_ended_ && on_client_gone_) timeout_.expect_progress();
  // Every response begins with this, in "HTTP/1.x".
  probe_client("H");
  return true;
}

void BeastSession::respond(Response response) {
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
void BeastSession::note_lost_request() {
  is_request_lost_ = true;
  wake_.cancel();
}

void BeastSession::when_client_gone(std::function<void()> on_gone) {
  if (!socket_.is_open()) return process::post(loop(), std::move(on_gone));
  on_client_gone_ = std::move(on_gone);
}

std::shared_ptr<Session> Session::start(Socket socket, std::shared_ptr<const ServerOptions> options,
                                        std::shared_ptr<const Service> service, std::optional<Response> turn_away,
                                        std::function<void(const Session*)> on_closed) {
  const auto executor = socket.get_executor();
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
