#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "plugboard/runtime/host.hpp"

namespace plugboard::http {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 32578;  // 0 picks a free one.
  std::string token = {};      // Needed unless `host` is loopback.
  std::vector<std::string> allowed_hosts = {};
  std::size_t max_body_bytes = 32 * 1024 * 1024;
  std::size_t max_connections = 4096;
  // For a client to send a whole request, to take a piece of a response, and to stay idle between requests.
  Duration client_timeout = std::chrono::seconds(60);
};

// The REST API of a host, on the host's event loop. The host must outlive it.
class Server {
 public:
  // Listening by the time it returns.
  static Result<std::unique_ptr<Server>> start(runtime::Host& host, ServerOptions options);

  struct State;
  explicit Server(std::shared_ptr<State> state);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::uint16_t port() const;
  [[nodiscard]] std::string url() const;
  // Takes no new connection or request. `on_closed` comes when those under way have been answered, or after a second.
  void close(std::function<void()> on_closed);

 private:
  std::shared_ptr<State> state_;
};

}  // namespace plugboard::http
