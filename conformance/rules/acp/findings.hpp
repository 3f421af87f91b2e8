#pragma once

#include <string_view>

namespace plugboard::conformance::acp {

// The ids of the rules that any conversation with an agent can fail.
namespace findings {
inline constexpr std::string_view kVersion = "initialize/version";
inline constexpr std::string_view kAgentInfo = "initialize/agent-info";
inline constexpr std::string_view kInitializeShape = "initialize/shape";
inline constexpr std::string_view kLoginIds = "auth/unique-method-ids";
inline constexpr std::string_view kLoginStatus = "auth/status";
inline constexpr std::string_view kSessionShape = "session/result-shape";
inline constexpr std::string_view kNullResult = "session/result-not-null";
inline constexpr std::string_view kStopReason = "prompt/stop-reason";
inline constexpr std::string_view kUpdateShape = "update/shape";
inline constexpr std::string_view kRequestShape = "request/shape";
inline constexpr std::string_view kErrorCode = "error/code-not-reserved";
inline constexpr std::string_view kErrorForm = "error/plain";
inline constexpr std::string_view kCustomMember = "extensions/data-in-meta";
inline constexpr std::string_view kCustomMethod = "extensions/method-prefix";
inline constexpr std::string_view kWrongKind = "request/right-kind";
inline constexpr std::string_view kRelativePath = "paths/absolute";
inline constexpr std::string_view kUnknownSession = "update/known-session";
inline constexpr std::string_view kEarlyUpdate = "update/after-session-id";
inline constexpr std::string_view kModeListed = "modes/current-is-listed";
inline constexpr std::string_view kValueListed = "config/current-is-listed";
inline constexpr std::string_view kToolCallTwice = "tool-call/unique-id";
inline constexpr std::string_view kToolCallUnknown = "tool-call/announced";
inline constexpr std::string_view kToolCallOpen = "tool-call/finished";
inline constexpr std::string_view kRefusalIgnored = "permission/refusal-honoured";
inline constexpr std::string_view kAfterCancel = "cancel/updates-come-first";
inline constexpr std::string_view kAfterTurn = "update/none-after-turn";
inline constexpr std::string_view kUnnamedPlan = "update/named-plans";
inline constexpr std::string_view kNoFiles = "capabilities/fs";
inline constexpr std::string_view kNoTerminal = "capabilities/terminal";
inline constexpr std::string_view kNoElicitation = "capabilities/elicitation";
inline constexpr std::string_view kNoBooleanOption = "capabilities/boolean-options";
inline constexpr std::string_view kNoTerminalAuth = "capabilities/terminal-auth";
inline constexpr std::string_view kGatedUpdate = "capabilities/update-kinds";
inline constexpr std::string_view kChildUnannounced = "subagent/announced-first";
inline constexpr std::string_view kChildParent = "subagent/one-parent";
inline constexpr std::string_view kMessageEnds = "subagent/message-participants";
inline constexpr std::string_view kMessageEndsLate = "subagent/participants-first";
inline constexpr std::string_view kChildTask = "subagent/task-from-parent";
inline constexpr std::string_view kChildOptions = "subagent/fixed-options";
}  // namespace findings

// What must have come up for such a rule to have been tried.
namespace occasions {
inline constexpr std::string_view kUpdate = "session/update";
inline constexpr std::string_view kRequest = "request to the client";
inline constexpr std::string_view kError = "error";
inline constexpr std::string_view kModes = "list of modes";
inline constexpr std::string_view kOption = "config option";
inline constexpr std::string_view kToolCall = "tool call";
inline constexpr std::string_view kToolCallRun = "tool call that was free to finish";
inline constexpr std::string_view kPlan = "plan for a client that takes plan_update";
inline constexpr std::string_view kSessionMessage = "message between sessions";
inline constexpr std::string_view kChildSpoke = "output of a subagent";
inline constexpr std::string_view kChildOption = "config option of a subagent";
}  // namespace occasions

}  // namespace plugboard::conformance::acp
