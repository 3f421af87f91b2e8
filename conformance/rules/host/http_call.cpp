#include "plugboard/conformance/rules/host/http_call.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace plugboard::conformance {
namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using boost::system::error_code;

// Beast's operations use this until they end, which may be after the call is dropped.
struct Connection {
  tcp::socket socket;
  http::request<http::string_body> request = {};
  boost::beast::flat_buffer buffer = {};
  http::response_parser<http::string_body> parser = {};
  HttpCall* call = nullptr;

  // An error ends the call. False then, and if the call has been dropped.
  [[nodiscard]] bool goes_on_after(error_code error) const {
    if (!call) return false;
    if (!error) return true;
    call->is_over = true;
    call->error = error.message();
    return false;
  }
};

struct OpenCall final : HttpCall {
  explicit OpenCall(std::shared_ptr<Connection> own) : connection(std::move(own)) { connection->call = this; }
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;
  ~OpenCall() override {
    connection->call = nullptr;
    error_code ignored;
    std::ignore = connection->socket.close(ignored);
  }

  std::shared_ptr<Connection> connection;
};

void read_on(const std::shared_ptr<Connection>& connection) {
  const std::function<void(error_code, std::size_t)> on_read = [connection](error_code error, std::size_t /*bytes*/) {
    if (!connection->goes_on_after(error)) return;
    HttpCall& call = *connection->call;
    auto& response = connection->parser.get();
    if (connection->parser.is_header_done()) {
      call.status = static_cast<int>(response.result_int());
      call.content_type = response[http::field::content_type];
    }
    call.body.append(response.body(), call.body.size());
    call.is_over = connection->parser.is_done();
    if (!call.is_over) read_on(connection);
  };
  http::async_read_some(connection->socket, connection->buffer, connection->parser, on_read);
}

}  // namespace

std::shared_ptr<HttpCall> HttpCall::send(EventLoop& loop, std::uint16_t port, std::string_view method,
                                         std::string_view target, std::string body, const Headers& headers) {
  const std::shared_ptr<Connection> connection(new Connection{tcp::socket(loop)});
  connection->parser.body_limit(64 * 1024 * 1024);
  auto& request = connection->request;
  request.method_string(method);
  request.target(target);
  request.set(http::field::host, "127.0.0.1:" + std::to_string(port));
  if (!body.empty()) request.set(http::field::content_type, "application/json");
  for (const auto& [name, value] : headers) request.set(name, value);
  request.body() = std::move(body);
  request.prepare_payload();
  connection->socket.async_connect({boost::asio::ip::address_v4::loopback(), port}, [connection](error_code error) {
    if (!connection->goes_on_after(error)) return;
    // A server may answer before it has read all, so the reading does not wait for the writing.
    http::async_write(connection->socket, connection->request,
                      [connection](error_code /*error*/, std::size_t /*bytes*/) {});
    read_on(connection);
  });
  return std::make_shared<OpenCall>(connection);
}

}  // namespace plugboard::conformance
