#include "plugboard/conformance/rules/mcp_client/suite.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/mcp/dialect.hpp"

namespace plugboard::conformance::mcp_client {

void need(const McpClientProbe& client, std::string_view occasion) {
  if (!client.ledger().has(occasion)) throw Interrupted{skip(fmt::format("no {} came up", occasion))};
}

Verdict gets_through(McpClientProbe& client, std::string_view despite) {
  try {
    if (client.ledger().has(occasions::kList)) client.await(spec::kListTools);
    if (client.ledger().has(occasions::kCall)) client.await(spec::kCallTool);
    if (client.ledger().has(occasions::kEndsWell))
      client.wait_until([&] { return client.has_exited_with_zero(); },
                        "ending with the status 0, as it does otherwise");
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, fmt::format("when the server {}, ", despite));
    throw;
  }
  return pass();
}

bool takes_for_success(McpClientProbe& client) {
  client.let_finish();
  return client.has_exited_with_zero();
}

Suite suite() {
  return {.dialect = spec::dialect(),
          .rules = common::under(
              "Checking an MCP client",
              common::joined({opening_rules(), message_rules(), result_rules(), schema_rules(), lifetime_rules()})),
          .name = "mcp-client",
          .page = "hosts-and-clients",
          .asker = "client",
          .answerer = "server",
          .mock = "bun mocks/peers/mcp-client.ts"};
}

}  // namespace plugboard::conformance::mcp_client
