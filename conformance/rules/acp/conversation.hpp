#pragma once

#include <set>
#include <string>
#include <vector>

#include "plugboard/conformance/agent_moves.hpp"
#include "plugboard/conformance/rules/acp/audit.hpp"
#include "plugboard/conformance/rules/common/pairing.hpp"

namespace plugboard::conformance::acp {

// The checker's part as an ACP client.
class AcpConversation final : public PairingConversation {
 public:
  enum class Permissions { rejected, edits_in_scratch_allowed, answered_with_unknown_option, left_open };

  void open(Probe& plugin) override;
  void get_ready_for_work(Probe& plugin) override;
  void send_random_message(Probe& plugin, MoveChoices& choices) override;

  [[nodiscard]] bool agent_has(std::string_view capability) const {
    return has_capability(initialize_result_["agentCapabilities"], capability);
  }
  [[nodiscard]] bool names_a_login() const { return !initialize_result_["authMethods"].elements().empty(); }
  [[nodiscard]] const SessionAudit& sessions() const { return audit_.sessions(); }

  // These two are for a rule to set before it opens. A terminal runs nothing, and a write reaches no file.
  std::string client_capabilities = "{}";
  Permissions permissions = Permissions::rejected;

  std::vector<const Message*> heard;  // All that the agent has sent.
  std::vector<const Message*> updates;
  std::vector<const Message*> open_permissions;
  std::set<std::string> open_terminals;
  bool has_risked_edit = false;  // It has allowed one, or given the unknown option for one.

 private:
  void on_said(Probe& /*plugin*/, const Message& message) override { audit_.on_said(message); }
  void on_answer(Probe& plugin, const Message& request, const Message& response) override;
  void on_request_or_notification(Probe& plugin, const Message& message) override;
  void on_permission_request(Probe& plugin, const Message& request);
  std::string serve_terminal(const Message& request);
  [[nodiscard]] bool is_edit_in_scratch(Probe& plugin, wire::JsonView tool_call) const;

  Audit audit_;
  AgentMoves moves_;
  wire::JsonView initialize_result_;
  int terminals_ = 0;
};

// `outcome` is JSON.
void answer_permission(Probe& plugin, const Message& request, std::string_view outcome);

}  // namespace plugboard::conformance::acp
