// Before changing a co_await expression here, see the note on g++ 12 in beast_session.hpp.
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/chunk_encode.hpp>

#include "plugboard/http/beast_session.hpp"
#include "plugboard/http/origins.hpp"

namespace plugboard::http {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using boost::system::error_code;

std::string BeastSession::make_head(Response& response, bool keep_alive) const {
  if (!reading_origin_.empty()) share_with(reading_origin_, response);
  return head_for(response, version_, keep_alive);
}

// A small response goes at once, with no turn of the loop. An error shows again in `send_rest`.
BeastSession::Unsent BeastSession::begin_sending(Response response, bool keep_alive) {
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

BeastSession::Task<error_code> BeastSession::send_rest(Unsent unsent) {
  const auto parts = unsent.parts();
  const auto condition = while_client_reads();
  const auto [error, bytes] = co_await asio::async_write(socket_, parts, condition, kAsResult);
  co_return error;
}

BeastSession::Task<error_code> BeastSession::send_stream(Response response, bool keep_alive) {
  const std::string head = make_head(response, keep_alive);
  timeout_.expect_progress();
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
    timeout_.suspend();
    if (has_input_ended_) timeout_.expect_progress();
    // A chunk's size may start with a zero.
    probe_client(version_ >= kHttp11 ? "0" : response.stream->filler());
    response.stream->when_ready(while_alive(weak_from_this(), [](BeastSession& self) { self.wake_.cancel(); }));
    error = co_await wait_for_more(response.stream->keep_alive());
  }
  co_return error;
}

BeastSession::Task<error_code> BeastSession::wait_for_more(std::string_view keep_alive) {
  if (!socket_.is_open()) co_return asio::error::connection_aborted;
  if (!keep_alive.empty()) wake_.expires_after(options_->keep_alive);
  const auto [woken] = co_await wake_.async_wait(kAsResult);
  wake_.expires_at(Clock::time_point::max());
  if (!socket_.is_open()) co_return asio::error::connection_aborted;
  if (woken) co_return error_code();
  std::string piece(keep_alive);
  co_return co_await send_piece(std::move(piece), /*is_last=*/false);
}

BeastSession::Task<error_code> BeastSession::send_piece(std::string piece, bool is_last) {
  if (version_ >= kHttp11) {
    if (!piece.empty()) piece = boost::beast::buffers_to_string(beast::make_chunk(asio::buffer(piece)));
    if (is_last) piece += boost::beast::buffers_to_string(beast::make_chunk_last());
  }
  held_.set(piece.size());
  const auto condition = while_client_reads();
  const auto [error, bytes] = co_await asio::async_write(socket_, asio::buffer(piece), condition, kAsResult);
  co_return error;
}

}  // namespace plugboard::http
