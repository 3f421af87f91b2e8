#include "plugboard/conformance/rules/mcp/suite.hpp"

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/dialects/mcp/dialect.hpp"

namespace plugboard::conformance::mcp {
namespace {

DialectTraits traits_in(std::string_view revision) {
  return {.idle_method = is_modern(revision) ? spec::kDiscover : spec::kPing,
          .method_with_params = spec::kCallTool,
          .largest_request = 512 * 1024,  // MCP sets no size. A model writes no more in one call.
          .exception_finding = findings::kFailureAsError,
          .may_omit_null_id = true,
          .ends_at_closing_brace = true};
}

common::Rules shared_rules() {
  common::Rules shared = common::rules_for_lines({.has_spoken = kStartAnswered,
                                                  .is_open = kKeepsServing,
                                                  .exits = common::kExitsAtEof,
                                                  .answers_idle = kKeepsServing});
  // No client has ids above 2^53, which the official SDK refuses.
  common::leave_out(shared, {common::kCallsAnswered, "jsonrpc/id/64-bit"});
  // The official SDKs drop such a line, and MCP asks for no more.
  common::set_level(shared, Level::info, {"host-error/bad-json-code", "host-error/non-object-code"});
  for (Rule& rule : shared) {
    if (rule.after == common::kCallsAnswered) rule.after = kCallAnswered;
    // These need only the idle method.
    if (rule.after == common::kUnknownMethodAnswered && !rule.id.starts_with("jsonrpc/unknown-method/"))
      rule.after = kKeepsServing;
  }
  common::find(shared, kNonAsciiText).informed_by = {kUnknownToolRefused};
  common::find(shared, "jsonrpc/params/optional").revisions = kLegacy;
  common::find(shared, wire::findings::kTextOnStdout).fix =
      "write logs to stderr (TypeScript: console.error in place of console.log; Python: the logging module, or "
      "print(..., file=sys.stderr)), and give child processes a stdout of their own";
  common::find(shared, wire::findings::kResultOrError).fix =
      R"(leave the unused member out, and send "result": {} when there is nothing to return)";
  common::find(shared, common::kUnknownMethodAnswered).fix =
      "answer any method that you do not have with the error -32601 (Python: upgrade the package mcp, whose early "
      "versions crash on one)";
  common::find(shared, "jsonrpc/unknown-method/code").fix =
      "use -32601 when the method is not found (the TypeScript SDK does; version 1 of the Python SDK sends -32602, "
      "which clients put up with)";
  common::find(shared, common::kExitsAtEof).fix =
      R"(exit at the end of input (TypeScript: process.stdin.on("end", () => process.exit(0)), or unref() your timers; )"
      "Python: make your threads daemons)";
  return shared;
}

}  // namespace

Suite suite() {
  return {.dialect = spec::dialect(),
          .rules = common::joined({shared_rules(), start_rules(), handshake_rules(), modern_rules(), message_rules(),
                                   list_rules(), catalogue_rules(), call_rules(), long_call_rules(), change_rules(),
                                   question_rules(), feature_rules(), portability_rules()}),
          .make_conversation = []() -> std::unique_ptr<Conversation> { return std::make_unique<McpConversation>(); },
          .traits = traits_in(spec::revisions::kLastLegacy),
          .asker = "client",
          .answerer = "server",
          .revisions = {.known = spec::revisions::kNewestFirst,
                        .find_spoken = find_spoken_revisions,
                        .usual = spec::revisions::kLastLegacy,
                        .traits_in = traits_in}};
}

}  // namespace plugboard::conformance::mcp
