#include "plugboard/conformance/rules/acp/suite.hpp"

#include "plugboard/conformance/rules/acp/conversation.hpp"
#include "plugboard/dialects/acp/dialect.hpp"

namespace plugboard::conformance::acp {

Suite suite() {
  common::Rules shared = common::rules_for_lines(
      {.has_spoken = kInitializeAnswered, .is_open = kInitializeAnswered, .exits = common::kExitsAtEof});
  // ACP asks for no answer to a bad line, and says nothing of the rest.
  common::leave_out(shared, {"host-error/bad-json-code", "host-error/non-object-code"});
  common::set_level(shared, Level::info,
                    {"host-error/survives-blank-line", "host-error/survives-bad-json", "host-error/survives-non-object",
                     "host-error/survives-null-params", "host-error/stray-response", "host-error/crlf",
                     common::kExitsAtEof, "process/exit-status-zero", "process/no-orphans"});
  common::set_level(shared, Level::should, {"json/reads-deep-nesting", "jsonrpc/params/optional"});
  return {.dialect = dialects::acp::dialect(),
          .rules = common::joined({shared, handshake_rules(), session_rules(), mcp_rules(), list_rules(),
                                   setting_rules(), error_rules(), turn_rules(), history_rules(), permission_rules(),
                                   cancel_rules(), isolation_rules(), subagent_rules(), traffic_rules()}),
          .make_conversation = []() -> std::unique_ptr<Conversation> { return std::make_unique<AcpConversation>(); },
          .traits = {.method_with_params = "session/new",
                     .largest_request = 1024 * 1024,
                     .spare_methods = {"session/set_mode", "session/new", "initialize"}}};
}

}  // namespace plugboard::conformance::acp
