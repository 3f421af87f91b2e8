#pragma once

#include <string>

#include "plugboard/conformance/rules/acp/findings.hpp"
#include "plugboard/conformance/rules/acp/reading.hpp"
#include "plugboard/conformance/rules/acp/session_audit.hpp"
#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance::acp {

// Holds each message of an agent against ACP's shapes and what its client offered, and hands it to the SessionAudit.
class Audit {
 public:
  void on_said(const Message& message);
  void on_answer(Subject& agent, const Message& request, const Message& response);
  void on_request_or_notification(Subject& agent, const Message& message);

  [[nodiscard]] bool has_offered(std::string_view dotted_path) const;
  [[nodiscard]] const SessionAudit& sessions() const { return sessions_; }

 private:
  void on_initialized(Subject& agent, const Message& response) const;
  void check_settings(Subject& agent, const Message& message, wire::JsonView holder) const;
  void check_offered(Subject& agent, const Message& message) const;

  wire::JsonView offered_;
  SessionAudit sessions_;
};

}  // namespace plugboard::conformance::acp
