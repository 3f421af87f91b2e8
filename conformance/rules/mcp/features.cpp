#include "plugboard/conformance/rules/mcp/features.hpp"

#include <algorithm>

#include "plugboard/conformance/rules/mcp/suite.hpp"

namespace plugboard::conformance::mcp {

using wire::JsonView;

std::vector<JsonView> some_of(Probe& server, const List& which) {
  McpConversation& client = opened(server);
  if (!client.declares(which.feature)) return {};
  const Message& page = server.call(which.method, "{}", kStartPatience);
  std::vector<JsonView> items = page.result[which.member].elements();
  items.resize(std::min(items.size(), kMostTried));
  return items;
}

Verdict finds_method(std::string_view what, const Message& reply) {
  return expect_answer(!reply.is_error(wire::error_codes::kMethodNotFound), what, reply);
}

common::Rules feature_rules() {
  return common::under("Other features",
                       common::joined({resource_rules(), prompt_rules(), completion_rules(), logging_rules()}));
}

}  // namespace plugboard::conformance::mcp
