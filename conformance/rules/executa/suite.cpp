#include "plugboard/conformance/rules/executa/suite.hpp"

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/dialects/executa/dialect.hpp"

namespace plugboard::conformance::executa {

Suite suite() {
  common::Rules shared = common::rules_for_lines(
      {.has_spoken = kInitializeAnswered, .is_open = kKeepsServing, .exits = common::kExitsAtEof});
  // It has rules of its own for these.
  common::leave_out(shared, {common::kCallsAnswered, "jsonrpc/params/optional"});
  common::set_level(shared, Level::must, {"jsonrpc/unknown-method/code"});
  // No official host sends these.
  common::set_level(shared, Level::should,
                    {"jsonrpc/notification/no-reply", "jsonrpc/id/string", "json/reads-deep-nesting"});
  common::find(shared, common::kCallsExpected).after = kInvokeAnswered;
  common::find(shared, common::kIdleAfterCalls).after = kInvokeAnswered;
  common::find(shared, common::kUnknownMethodAnswered).follows_from = {kInitializeAnswered};
  common::find(shared, "generated/short-run").after = kDescribeAnswered;
  common::find(shared, "process/no-orphans").informed_by = {kDescribeAnswered};
  common::Rules overlap = common::overlap_rules(kInvokeAnswered);
  for (Rule& rule : overlap) rule.informed_by = {kUnknownToolAnswered};
  return {
      .dialect = dialects::executa::dialect(),
      .rules = common::joined({shared, start_rules(), describe_rules(), invoke_rules(), wrong_argument_rules(),
                               credential_rules(), reverse_rules(), overlap}),
      .make_conversation = []() -> std::unique_ptr<Conversation> { return std::make_unique<ExecutaConversation>(); },
      .traits = {.method_with_params = spec::kInvoke,
                 .largest_request = 1024 * 1024,
                 .exit_patience = *spec::dialect().timeouts.stop,
                 .spare_methods = {spec::kDescribe},
                 .query = spec::kDescribe,
                 .carries_credentials = true,
                 .exception_finding = findings::kException}};
}

}  // namespace plugboard::conformance::executa
