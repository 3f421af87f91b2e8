#include "plugboard/conformance/rules/host/port.hpp"

#include <random>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>

namespace plugboard::conformance {

using boost::asio::ip::tcp;
using boost::asio::ip::udp;

std::shared_ptr<const std::uint16_t> reserve_port(EventLoop& loop) {
  // Its TCP side must stay free for the server, so the claim on it is a UDP socket.
  struct Claim {
    udp::socket socket;
    std::uint16_t port;
  };
  // Below those that the kernel hands out by itself.
  std::uniform_int_distribution<std::uint16_t> candidates(20'000, 32'000);
  std::random_device random;
  const auto loopback = boost::asio::ip::address_v4::loopback();
  for (int tries_left = 1000;; --tries_left) {
    const std::uint16_t port = candidates(random);
    try {
      const auto claim = std::make_shared<Claim>(Claim{udp::socket(loop, {loopback, port}), port});
      const tcp::socket is_free(loop, {loopback, port});
      return {claim, &claim->port};
    } catch (const boost::system::system_error&) {
      if (tries_left == 0) throw;
    }
  }
}

}  // namespace plugboard::conformance
