#include "plugboard/conformance/rules/executa/suite.hpp"

#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/dialects/executa/dialect.hpp"

namespace plugboard::conformance::executa {

Suite suite() {
  common::Rules shared = common::rules_for_lines(
      {.has_spoken = kInitializeAnswered, .is_open = kDescribeAnswered, .exits = common::kExitsAtEof});
  // It has rules of its own for these.
  common::leave_out(shared, {"calls/answered", "jsonrpc/params/optional"});
  common::set_level(shared, Level::must, {"jsonrpc/unknown-method/code"});
  // No official host sends these.
  common::set_level(shared, Level::should,
                    {"jsonrpc/notification/no-reply", "jsonrpc/id/string", "json/reads-deep-nesting"});
  return {dialects::executa::dialect(),
          common::joined({shared, start_rules(), describe_rules(), invoke_rules()}),
          []() -> std::unique_ptr<Conversation> { return std::make_unique<ExecutaConversation>(); },
          {.method_with_params = spec::kInvoke,
           .largest_request = 1024 * 1024,
           .exit_patience = *spec::dialect().timeouts.stop}};
}

}  // namespace plugboard::conformance::executa
