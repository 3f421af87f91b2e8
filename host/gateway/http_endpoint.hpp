#pragma once

#include <memory>

#include "plugboard/gateway/gateway.hpp"
#include "plugboard/gateway/http_sessions.hpp"
#include "plugboard/http/server.hpp"

namespace plugboard::gateway {

class HttpChannel;

inline constexpr std::string_view kHttpPath = "/mcp";

// MCP's Streamable HTTP, in both eras. It must last as long as the server gets requests.
class HttpEndpoint {
 public:
  HttpEndpoint(Gateway& gateway, http::Server& server);
  HttpEndpoint(const HttpEndpoint&) = delete;
  HttpEndpoint& operator=(const HttpEndpoint&) = delete;
  ~HttpEndpoint();

  // Ends those that would stay open for ever.
  void end_streams();

 private:
  using ChannelPtr = std::shared_ptr<HttpChannel>;

  void read_post(http::Request&& request, const std::shared_ptr<http::Responder>& responder);
  void post(const http::Request& request, const Message& message, const ChannelPtr& channel);
  void post_modern(const http::Request& request, const Message& message, const ChannelPtr& channel);
  void open_session(const Message& message, const ChannelPtr& channel);
  void open_standing_stream(const http::Request& request, const ChannelPtr& channel);
  void end_session(const http::Request& request, const ChannelPtr& channel);
  // Null if the request has been refused.
  std::shared_ptr<Client> require_session(const http::Request& request, wire::JsonView id, HttpChannel& channel);

  Gateway& gateway_;
  HttpSessions sessions_;
  std::shared_ptr<HttpEndpoint> self_{this, [](HttpEndpoint* /*not_owned*/) {}};  // For `while_alive`.
};

}  // namespace plugboard::gateway
