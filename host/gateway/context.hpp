#pragma once

#include <memory>
#include <string>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/gateway/options.hpp"
#include "plugboard/http/metrics.hpp"
#include "plugboard/runtime/host.hpp"

namespace plugboard::gateway {

namespace mcp = dialects::mcp;

class Client;

// What the parts of one gateway share.
struct Context {
  runtime::Host& host;
  runtime::HostOptions host_options;
  Options options;
  // On stdio. Whatever a plugin says is then meant for this client, though it names no request.
  std::weak_ptr<Client> sole_client = {};
  std::shared_ptr<http::Metrics> metrics = {};  // Null if nobody reads them.

  [[nodiscard]] EventLoop& loop() const { return host.loop(); }
  void warn(std::string message) const {
    if (host_options.log) host_options.log({runtime::LogLevel::warning, "mcp", std::move(message)});
  }
};
using ContextPtr = std::shared_ptr<const Context>;

}  // namespace plugboard::gateway
