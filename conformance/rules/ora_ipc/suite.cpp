#include "plugboard/conformance/rules/ora_ipc/suite.hpp"

#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"
#include "plugboard/dialects/ora_ipc/dialect.hpp"

namespace plugboard::conformance::ora_ipc {

Suite suite() {
  const common::Milestones after{.has_spoken = kInitializeAnswered, .is_open = kActivateAnswered, .exits = kExits};
  return {dialects::ora_ipc::dialect(),
          common::joined({common::process_rules(after), common::transport_rules(after), common::frame_rules(after),
                          common::json_rules(after), common::jsonrpc_rules(after), message_rules(), lifecycle_rules(),
                          agent_rules(), turn_rules()}),
          []() -> std::unique_ptr<Conversation> { return std::make_unique<OraIpcConversation>(); }};
}

}  // namespace plugboard::conformance::ora_ipc
