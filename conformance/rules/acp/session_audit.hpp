#pragma once

#include <map>
#include <string>

#include "plugboard/conformance/rules/acp/subagent_audit.hpp"
#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance::acp {

// What has been said of a tool call.
struct ToolCall {
  const Message* first_mention = nullptr;    // An update, or a request for permission.
  const Message* last_status = nullptr;      // The update that gave it its status, if only by default.
  const Message* refused_request = nullptr;  // The request for permission that the client did not grant.
  std::string kind = {};
  std::string status = "pending";
  bool is_announced = false;
};
using ToolCalls = std::map<std::string, ToolCall>;

// Follows an agent's sessions, turns and tool calls, and holds each message against what was said before.
class SessionAudit {
 public:
  void on_said(const Message& message);
  void on_answer(Subject& agent, const Message& request, const Message& response);
  void on_request_or_notification(Subject& agent, const Message& message);

  // Only for a session that was opened.
  [[nodiscard]] const ToolCalls& tool_calls(const std::string& session) const { return sessions_.at(session).calls; }
  [[nodiscard]] const SubagentAudit& subagents() const { return subagents_; }

 private:
  struct Session {
    enum class Turn { none, open, ended, cancelled } turn = Turn::none;
    ToolCalls calls = {};
  };

  void on_permission_answered(const Message& answer);
  void on_created(Subject& agent, const Message& response);
  void on_turn_ended(Subject& agent, const Message& request, const Message& response);
  void on_update(Subject& agent, const Message& message, Session& session) const;
  static void on_tool_update(Subject& agent, const Message& message, Session& session);

  std::map<std::string, Session> sessions_;
  SubagentAudit subagents_;
  std::map<std::string, const Message*> open_permissions_;  // By id.
  // While session/new is open, an unknown id may be that of the new session. This has the first message of each.
  std::map<std::string, const Message*> ahead_of_answer_;
  int open_creations_ = 0;
  int open_loads_ = 0;
  int open_prompts_ = 0;
};

}  // namespace plugboard::conformance::acp
