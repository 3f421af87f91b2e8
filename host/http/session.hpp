#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "plugboard/http/exchange.hpp"
#include "plugboard/http/server.hpp"

namespace plugboard::http {

using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, EventLoop::executor_type>;

struct Service {
  // Sees a request before its body is read, and may turn it away.
  std::function<std::optional<Response>(const Request&)> screen;
  std::function<void(Request, const std::shared_ptr<Responder>&)> handle;
  // The origin whose pages may read any answer to a request, or empty. It lasts as long as the service.
  std::function<std::string_view(const Request&)> reading_origin;
};

// One client's connection, with its requests one after another.
class Session {
 public:
  // `on_closed` comes once, when the connection has ended. With `turn_away`, that is the answer to its first request.
  static std::shared_ptr<Session> start(Socket socket, std::shared_ptr<const ServerOptions> options,
                                        std::shared_ptr<const Service> service, std::optional<Response> turn_away,
                                        std::function<void(const Session*)> on_closed);
  virtual ~Session() = default;

  // Ends the connection after the request under way, or now if there is none.
  virtual void finish() = 0;
  virtual void close() = 0;
};

}  // namespace plugboard::http
