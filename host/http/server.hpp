#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/http/router.hpp"
#include "plugboard/runtime/host.hpp"

namespace plugboard::http {

class Metrics;

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 32578;  // 0 picks a free one.
  std::string token = {};      // Needed unless `host` is loopback.
  std::vector<std::string> allowed_hosts = {};
  std::size_t max_body_bytes = 32 * 1024 * 1024;
  std::size_t max_connections = 4096;
  // For a client to send a head or 4 KiB of a body, to take more of a response, and to stay idle between requests.
  Duration client_timeout = std::chrono::seconds(60);
  // Web pages of exactly these origins may use the server, such as "http://localhost:5173".
  std::vector<std::string> allowed_origins = {};
  // The longest silence in a stream of server-sent events. Proxies end one that is silent for a minute.
  Duration keep_alive = std::chrono::seconds(15);
  // If set, only paths that begin with /SECRET are served. Unlike the token, it can be part of a page's address.
  std::string path_secret = {};
};

// An HTTP server on an event loop. Its options, and its checks of Host, Origin and the token, hold for every route.
class Server {
 public:
  // Both are listening by the time they return. The first has no routes yet.
  static Result<std::unique_ptr<Server>> start(EventLoop& loop, ServerOptions options);
  // With the REST API of a host, which must outlive it.
  static Result<std::unique_ptr<Server>> start(runtime::Host& host, ServerOptions options);

  struct State;
  explicit Server(std::shared_ptr<State> state);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  // If a handler throws, its client gets a 500, and the exception comes out of the loop's `run`.
  [[nodiscard]] Router& router();
  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] std::string url() const;
  // Takes no new connection or request. `on_closed` comes when those under way have been answered, or after a second.
  void close(std::function<void()> on_closed);

 private:
  friend std::shared_ptr<Metrics> metrics_of(const Server& server);

  std::shared_ptr<State> state_;
};

}  // namespace plugboard::http
