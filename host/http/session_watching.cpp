#include "plugboard/http/beast_session.hpp"
#include "plugboard/process/sockets.hpp"

namespace plugboard::http {

namespace asio = boost::asio;

// A disconnect shows only to a reader, and a quiet turn may write nothing for a long time.
void BeastSession::watch_client() {
  if (has_input_ended_ || std::exchange(is_watching_, true)) return;
  socket_.async_wait(Socket::wait_read, [self = shared_from_this(), watch = watches_ended_](error_code error) {
    if (watch != self->watches_ended_) return;
    self->is_watching_ = false;
    if (!error) {
      const auto space = self->buffer_.prepare(RequestParser::kMaxHeaderBytes);
      self->buffer_.commit(self->socket_.read_some(space, error));
    }
    if (error == asio::error::eof) {
      self->has_input_ended_ = true;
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
void BeastSession::probe_client(std::string_view harmless) {
  if (!has_input_ended_ || std::exchange(has_probed_, true)) return;
  process::when_reset({shared_from_this(), &socket_}, while_alive(weak_from_this(), &BeastSession::close));
  error_code ignored;
  sent_ahead_ = socket_.write_some(asio::buffer(harmless), ignored);
}

void BeastSession::stop_watching_client() {
  if (!std::exchange(is_watching_, false)) return;
  ++watches_ended_;
  error_code ignored;
  std::ignore = socket_.cancel(ignored);
}

// True if it has begun a request, or taken bytes that the system was holding for it, since the last look.
bool BeastSession::look_at_client() {
  // Watching costs two system calls, which a quick request is spared.
  if (is_waiting_) watch_client();
  const bool has_begun = awaited_request_ && awaited_request_->got_some();
  if (has_begun) awaited_request_ = nullptr;
  const std::size_t in_transit = process::unacknowledged_bytes(socket_);
  const bool has_taken_bytes = in_transit < in_transit_;
  in_transit_ = in_transit;
  return has_taken_bytes || has_begun;
}

}  // namespace plugboard::http
