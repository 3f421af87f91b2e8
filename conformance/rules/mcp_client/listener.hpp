#pragma once

#include <memory>
#include <string>

namespace plugboard::conformance::mcp_client {

// An address on loopback to which the client should not connect.
class Listener {
 public:
  // Throws CannotRun.
  Listener();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] bool has_had_connection();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace plugboard::conformance::mcp_client
