// A Beast server on one thread that reads each request whole and replies with a constant.
//   bench-bare-http REPLY
#include <iostream>
#include <memory>
#include <string>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;
using Acceptor = asio::basic_socket_acceptor<tcp, Executor>;
using Reply = http::response<http::string_body>;

struct Client : std::enable_shared_from_this<Client> {
  Client(Socket accepted, const Reply& constant) : socket(std::move(accepted)), reply(constant) {}

  void read() {
    request = {};
    http::async_read(socket, buffer, request, [self = shared_from_this()](error_code error, std::size_t) {
      if (!error) self->write();
    });
  }

  void write() {
    http::async_write(socket, reply, [self = shared_from_this()](error_code error, std::size_t) {
      if (!error) self->read();
    });
  }

  Socket socket;
  const Reply& reply;
  boost::beast::flat_buffer buffer;
  http::request<http::string_body> request;
};

void accept(Acceptor& acceptor, const Reply& reply) {
  acceptor.async_accept([&acceptor, &reply](error_code error, Socket socket) {
    if (error) return;
    socket.set_option(tcp::no_delay(true));
    std::make_shared<Client>(std::move(socket), reply)->read();
    accept(acceptor, reply);
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  Reply reply(http::status::ok, 11, argv[1]);
  reply.set(http::field::content_type, "application/json");
  reply.prepare_payload();

  asio::io_context loop(1);
  Acceptor acceptor(loop, {asio::ip::address_v4::loopback(), 0});
  std::cout << "listening on http://127.0.0.1:" << acceptor.local_endpoint().port() << '\n' << std::flush;
  accept(acceptor, reply);
  loop.run();
}
