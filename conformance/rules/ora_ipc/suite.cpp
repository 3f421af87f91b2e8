#include "plugboard/conformance/rules/ora_ipc/suite.hpp"

#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"
#include "plugboard/dialects/ora_ipc/dialect.hpp"

namespace plugboard::conformance::ora_ipc {

Suite suite() {
  const common::Milestones after{.has_spoken = kInitializeAnswered, .is_open = kActivateAnswered, .exits = kExits};
  common::Rules shared = common::rules_for_frames(after);
  common::find(shared, "framing/non-ascii-text").after = kInitializeAnswered;
  common::find(shared, wire::findings::kBadMethod).broken_by = "empty-method";
  return {.dialect = dialects::ora_ipc::dialect(),
          .rules = common::joined({shared, message_rules(), lifecycle_rules(), agent_rules(), turn_rules()}),
          .make_conversation = []() -> std::unique_ptr<Conversation> { return std::make_unique<OraIpcConversation>(); },
          .traits = {.spare_methods = {"ping", spec::kConnect, spec::kActivate}}};
}

}  // namespace plugboard::conformance::ora_ipc
