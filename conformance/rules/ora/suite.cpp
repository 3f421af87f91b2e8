#include "plugboard/conformance/rules/ora/suite.hpp"

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/ora/conversation.hpp"
#include "plugboard/dialects/ora/dialect.hpp"

namespace plugboard::conformance::ora {

Suite suite() {
  namespace found = wire::findings;
  common::Rules shared =
      common::rules_for_frames({.has_spoken = kRegisters, .is_open = kKeepsRunning, .exits = kExits});
  // Ora sends no SIGTERM, and calls only what is registered.
  common::leave_out(shared, {"process/exits-on-sigterm"});
  common::set_level(shared, Level::should, {common::kUnknownMethodAnswered, "json/reads-deep-nesting"});
  common::set_level(shared, Level::must, {found::kHugeNumber, found::kLoneSurrogate});
  Rule& stray_text = common::find(shared, found::kTextOnStdout);
  stray_text.fix = "log with console.error, as Ora's SDK sends console.log to stderr only once run() has started";
  common::find(shared, common::kCallsAnswered).needs = Needs::calls_or_exercise;
  common::find(shared, common::kCallsAnswered).requirement =
      "each call of the plugin's own methods is answered, and the plugin goes on serving";
  return {.dialect = dialects::ora::dialect(),
          .rules = common::joined({shared, registration_rules(), agent_rules(), request_rules()}),
          .make_conversation = []() -> std::unique_ptr<Conversation> { return std::make_unique<OraConversation>(); },
          .traits = {.exit_patience = *spec::dialect().timeouts.stop,
                     .spare_methods = {spec::kAgentStop},
                     .shutdown_method = spec::kShutdown}};
}

}  // namespace plugboard::conformance::ora
