#include "plugboard/conformance/rules/host/suite.hpp"

#include "plugboard/dialects/ora_ipc/dialect.hpp"

namespace plugboard::conformance::host {

Suite suite() {
  return {.dialect = dialects::ora_ipc::dialect(),
          .rules = common::under("Checking a host", common::joined({discovery_rules(), lifecycle_rules(), call_rules(),
                                                                    pipe_rules(), failure_rules(), agent_rules()})),
          .name = "host",
          .page = "hosts-and-clients",
          .asker = "checker",
          .answerer = "host",
          .mock = "bun mocks/peers/host.ts"};
}

}  // namespace plugboard::conformance::host
