#include "plugboard/process/sockets.hpp"

#include <boost/asio/steady_timer.hpp>

#include "plugboard/process/name_lookup.hpp"

namespace plugboard::process {

std::size_t unacknowledged_bytes(TcpSocket& /*socket*/) { return 0; }

// No wait ends at a reset that follows the end of input, but a send of nothing fails from then on.
void when_reset(const std::shared_ptr<TcpSocket>& socket, std::function<void()> on_reset) {
  constexpr auto kBetweenLooks = std::chrono::milliseconds(50);
  const auto timer = std::make_shared<boost::asio::steady_timer>(socket->get_executor(), kBetweenLooks);
  timer->async_wait([timer, weak = std::weak_ptr(socket), on_reset = std::move(on_reset)](boost::system::error_code) {
    const auto alive = weak.lock();
    if (!alive || !alive->is_open()) return;
    if (::send(alive->native_handle(), "", 0, 0) != 0 && ::WSAGetLastError() != WSAEWOULDBLOCK) return on_reset();
    when_reset(alive, on_reset);
  });
}

bool listener_needs_address_reuse() { return false; }

void prepare_for_name_lookup() {}

}  // namespace plugboard::process
