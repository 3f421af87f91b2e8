#pragma once

#include <map>
#include <set>
#include <string>

#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance::acp {

namespace findings {
inline constexpr std::string_view kVersion = "initialize/version";
inline constexpr std::string_view kAgentInfo = "initialize/agent-info";
inline constexpr std::string_view kInitializeShape = "initialize/shape";
inline constexpr std::string_view kSessionShape = "session/result-shape";
inline constexpr std::string_view kStopReason = "prompt/stop-reason";
inline constexpr std::string_view kUpdateShape = "update/shape";
inline constexpr std::string_view kRequestShape = "request/shape";
inline constexpr std::string_view kCustomMember = "extensions/data-in-meta";
inline constexpr std::string_view kCustomMethod = "extensions/method-prefix";
inline constexpr std::string_view kWrongKind = "request/right-kind";
inline constexpr std::string_view kRelativePath = "paths/absolute";
inline constexpr std::string_view kUnknownSession = "update/known-session";
inline constexpr std::string_view kModeListed = "modes/current-is-listed";
inline constexpr std::string_view kToolCallTwice = "tool-call/unique-id";
inline constexpr std::string_view kToolCallUnknown = "tool-call/announced";
inline constexpr std::string_view kAfterCancel = "cancel/updates-come-first";
inline constexpr std::string_view kAfterTurn = "update/none-after-turn";
inline constexpr std::string_view kNoFiles = "capabilities/fs";
inline constexpr std::string_view kNoTerminal = "capabilities/terminal";
inline constexpr std::string_view kNoElicitation = "capabilities/elicitation";
inline constexpr std::string_view kNoBooleanOption = "capabilities/boolean-options";
inline constexpr std::string_view kNoTerminalAuth = "capabilities/terminal-auth";
inline constexpr std::string_view kGatedUpdate = "capabilities/update-kinds";
}  // namespace findings

// Holds all that an agent says against ACP's shapes, what its client offered, and what was said before.
class Audit {
 public:
  void on_said(const Message& message);
  void on_answer(Subject& agent, const Message& request, const Message& response);
  void on_initiative(Subject& agent, const Message& message);

  [[nodiscard]] bool has_offered(std::string_view dotted_path) const;

 private:
  struct Session {
    enum class Turn { none, open, ended, cancelled } turn = Turn::none;
    std::set<std::string> tool_calls = {};
    std::set<std::string> asked_about = {};  // Tool calls, of which a request for permission may be the first word.
  };

  void on_initialized(Subject& agent, const Message& request, const Message& response) const;
  void on_update(Subject& agent, const Message& message);
  void check_settings(Subject& agent, const Message& message, wire::JsonView holder) const;
  void check_offered(Subject& agent, const Message& message) const;

  wire::JsonView offered_;
  std::map<std::string, Session> sessions_;
  int creating_ = 0;  // Open session/new requests, whose updates may overtake their answers.
};

// Whether the capability at this path is true, or an object.
bool has_capability(wire::JsonView capabilities, std::string_view dotted_path);
// The words of the user or the agent, or the work on a tool or a plan, as against a session's title, commands or usage.
bool is_turn_content(wire::JsonView update);

}  // namespace plugboard::conformance::acp
