#include "support/http_client.hpp"

#include <limits>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>

namespace plugboard::test {

namespace asio = boost::asio;
namespace beast = boost::beast::http;

struct HttpClient::State {
  asio::io_context context;
  asio::ip::tcp::socket socket{context};
  boost::beast::flat_buffer buffer;
  std::optional<beast::response_parser<beast::string_body>> parser;
  std::size_t body_taken = 0;
};

HttpClient::HttpClient(std::uint16_t port) : state_(std::make_unique<State>()) {
  state_->socket.connect({asio::ip::address_v4::loopback(), port});
  state_->buffer.reserve(64 * 1024);
}

HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

void HttpClient::send_raw(const std::string& bytes) { asio::write(state_->socket, asio::buffer(bytes)); }

void HttpClient::send(const std::string& method, const std::string& target, const std::string& body, Headers headers) {
  headers.emplace("Host", "127.0.0.1:" + std::to_string(state_->socket.remote_endpoint().port()));
  if (!body.empty()) headers.emplace("Content-Length", std::to_string(body.size()));
  std::string head = method + " " + target + " HTTP/1.1\r\n";
  for (const auto& [name, value] : headers) head.append(name).append(": ").append(value).append("\r\n");
  send_raw(head + "\r\n" + body);
}

Answer HttpClient::receive_head() {
  auto& parser = state_->parser.emplace();
  state_->body_taken = 0;
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  beast::read_header(state_->socket, state_->buffer, parser);
  Answer answer{static_cast<int>(parser.get().result_int())};
  for (const auto& field : parser.get()) answer.headers.emplace(field.name_string(), field.value());
  return answer;
}

Answer HttpClient::receive() {
  Answer answer = receive_head();
  if (!state_->parser->is_done()) beast::read(state_->socket, state_->buffer, *state_->parser);
  answer.body = std::move(state_->parser->get().body());
  return answer;
}

std::optional<std::string> HttpClient::next_line() {
  const std::string& body = state_->parser->get().body();
  std::size_t end = body.find('\n', state_->body_taken);
  while (end == std::string::npos) {
    if (state_->parser->is_done()) return std::nullopt;
    const std::size_t searched = body.size();
    beast::read_some(state_->socket, state_->buffer, *state_->parser);
    end = body.find('\n', searched);
  }
  const std::size_t start = std::exchange(state_->body_taken, end + 1);
  return body.substr(start, end - start);
}

std::string HttpClient::line_with(const std::string& part) {
  std::string last;
  while (const auto line = next_line()) {
    if (line->find(part) != std::string::npos) return *line;
    last = *line;
  }
  throw std::runtime_error("the stream ended without " + part + "; its last line: " + last);
}

std::vector<std::string> HttpClient::remaining_lines() {
  std::vector<std::string> lines;
  while (auto line = next_line()) lines.push_back(std::move(*line));
  return lines;
}

std::string HttpClient::read_to_end() {
  std::string bytes;
  boost::system::error_code closed;
  asio::read(state_->socket, asio::dynamic_buffer(bytes), closed);
  return bytes;
}

void HttpClient::stop_sending() { state_->socket.shutdown(asio::ip::tcp::socket::shutdown_send); }

void HttpClient::close() { state_->socket.close(); }

}  // namespace plugboard::test
