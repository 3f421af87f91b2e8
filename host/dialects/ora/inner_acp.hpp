#pragma once

#include <memory>

#include "plugboard/rpc/connection.hpp"

namespace plugboard::dialects::ora {

// ACP as Ora's client speaks it: stricter than on stdio, and small enough to fit into an `agent/acp`.
const rpc::Protocol& inner_protocol();

// An ACP connection whose messages each travel as the params of an `agent/acp` notification on another connection.
// The owner hands it what arrives, and closes either when the other closes.
class InnerAcp final : private process::Outbox {
 public:
  InnerAcp(EventLoop& loop, std::shared_ptr<rpc::Connection> outer, rpc::Connection::Handlers handlers,
           rpc::ConnectionLimits limits);

  [[nodiscard]] rpc::Connection& connection() { return inner_; }

 private:
  Ticket push(std::string line) override;
  bool withdraw(Ticket ticket) override { return ticket == kNeverSent || outer_->outbox().withdraw(ticket); }
  [[nodiscard]] std::size_t queued_bytes() const override;

  std::shared_ptr<rpc::Connection> outer_;
  rpc::Connection inner_;
};

}  // namespace plugboard::dialects::ora
