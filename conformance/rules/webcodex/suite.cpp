#include "plugboard/conformance/rules/webcodex/suite.hpp"

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/webcodex/conversation.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"

namespace plugboard::conformance::webcodex {

Suite suite() {
  namespace found = wire::findings;
  common::Rules shared = common::rules_for_lines({.has_spoken = kInitializeAnswered,
                                                  .is_open = kListAnswered,
                                                  .exits = common::kExitsAtEof,
                                                  .answers_idle = kListAnswered});
  // The Runner sends three kinds of request, one at a time, under ids from 1, and stops a plugin with SIGKILL.
  common::leave_out(
      shared, {"framing/joined-input", "json/reads-deep-nesting", "jsonrpc/many-in-flight", "jsonrpc/params/optional",
               "jsonrpc/notification/no-reply", "jsonrpc/notification/unknown-ignored", "jsonrpc/id/zero",
               "jsonrpc/id/string", "jsonrpc/id/64-bit", "host-error/stray-response", common::kCallsAnswered,
               "process/exits-on-sigterm", "process/no-orphans", found::kBadMethod, kLineFeedOnly});
  common::set_level(shared, Level::must, {found::kHugeNumber, found::kLoneSurrogate, kNoBlankLines});
  common::set_level(shared, Level::should, {common::kUnknownMethodAnswered});
  common::find(shared, common::kCallsExpected).after = kCallAnswered;
  common::find(shared, common::kIdleAfterCalls).after = kCallAnswered;
  return {
      .dialect = dialects::webcodex::dialect(),
      .rules = common::joined({shared, start_rules(), catalogue_rules(), call_rules()}),
      .make_conversation = []() -> std::unique_ptr<Conversation> { return std::make_unique<WebCodexConversation>(); },
      .traits = {.idle_method = spec::kListTools,
                 .method_with_params = spec::kCallTool,
                 .spare_methods = {spec::kListTools},
                 .exception_finding = findings::kFailureAsError}};
}

}  // namespace plugboard::conformance::webcodex
