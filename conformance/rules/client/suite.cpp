#include "plugboard/conformance/rules/client/suite.hpp"

#include "plugboard/dialects/acp/dialect.hpp"

namespace plugboard::conformance::client {

Suite suite() {
  return {
      .dialect = dialects::acp::dialect(),
      .rules = common::under("Checking a client", common::joined({opening_rules(), message_rules(), service_rules()})),
      .name = "client",
      .page = "hosts-and-clients",
      .asker = "client",
      .answerer = "agent",
      .mock = "bun mocks/peers/client.ts"};
}

}  // namespace plugboard::conformance::client
