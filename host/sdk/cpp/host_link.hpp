#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "plugboard/process/self.hpp"
#include "plugboard/rpc/connection.hpp"

namespace plugboard::sdk {

// A plugin's connection to its host, on this process's stdin and stdout. It takes those for itself, so that nothing
// else in the process, and no child of it, can touch the protocol.
class HostLink {
 public:
  // `on_gone` comes once, when the host has closed stdin, or with the reason when the link has broken.
  HostLink(EventLoop& loop, const rpc::Protocol& protocol, rpc::Connection::Handlers handlers,
           std::function<void(std::optional<Failure>)> on_gone);

  [[nodiscard]] rpc::Connection& connection() { return connection_; }
  // What the host has not read yet.
  [[nodiscard]] std::size_t backlog() const { return output_.queued_bytes(); }
  void when_drained(std::function<void()> on_drained) { output_.when_drained(std::move(on_drained)); }

 private:
  HostLink(EventLoop& loop, process::ProtocolStreams streams, const rpc::Protocol& protocol,
           rpc::Connection::Handlers handlers, std::function<void(std::optional<Failure>)> on_gone);
  rpc::Connection::Handlers reporting_close(rpc::Connection::Handlers handlers);
  void report_gone(std::optional<Failure> why);

  std::function<void(std::optional<Failure>)> on_gone_;
  process::Writer output_;
  rpc::Connection connection_;
  process::Reader input_;
};

}  // namespace plugboard::sdk
