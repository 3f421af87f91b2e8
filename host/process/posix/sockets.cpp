#include "plugboard/process/sockets.hpp"

#include <sys/ioctl.h>

namespace plugboard::process {

std::size_t unacknowledged_bytes(TcpSocket& socket) {
  int count = 0;
  return ::ioctl(socket.native_handle(), TIOCOUTQ, &count) == 0 ? static_cast<std::size_t>(count) : 0;
}

void when_reset(const std::shared_ptr<TcpSocket>& socket, std::function<void()> on_reset) {
  socket->async_wait(TcpSocket::wait_error, [on_reset = std::move(on_reset)](boost::system::error_code error) {
    if (error != boost::asio::error::operation_aborted) on_reset();
  });
}

bool listener_needs_address_reuse() { return true; }

}  // namespace plugboard::process
