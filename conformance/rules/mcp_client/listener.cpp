#include "plugboard/conformance/rules/mcp_client/listener.hpp"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/target.hpp"

namespace plugboard::conformance::mcp_client {

using boost::asio::ip::tcp;

struct Listener::State {
  boost::asio::io_context context;
  tcp::acceptor acceptor{context, {boost::asio::ip::address_v4::loopback(), 0}};
  bool has_had_connection = false;
};

Listener::Listener() try : state_(std::make_shared<State>()) {
  state_->acceptor.non_blocking(true);
} catch (const boost::system::system_error& error) {
  throw CannotRun(fmt::format("cannot listen on loopback: {}", error.code().message()));
}

std::string Listener::url() const {
  return fmt::format("http://127.0.0.1:{}/visit", state_->acceptor.local_endpoint().port());
}

bool Listener::has_had_connection() {
  boost::system::error_code error;
  std::ignore = state_->acceptor.accept(error);
  state_->has_had_connection |= !error;
  return state_->has_had_connection;
}

}  // namespace plugboard::conformance::mcp_client
