#pragma once

#include "plugboard/conformance/agent_moves.hpp"
#include "plugboard/conformance/rules/acp/audit.hpp"
#include "plugboard/conformance/rules/common/pairing.hpp"

namespace plugboard::conformance::acp {

class AcpConversation final : public PairingConversation {
 public:
  void open(Probe& plugin) override;
  void improvise(Probe& plugin, Dice& dice) override;

  [[nodiscard]] bool agent_has(std::string_view capability) const {
    return has_capability(agent_capabilities_, capability);
  }

  // These two are for a rule to set before it opens. Of the capabilities, only `terminal` is served, and runs nothing.
  std::string client_capabilities = "{}";
  enum class Permissions { rejected, edits_in_scratch_allowed, left_open } permissions = Permissions::rejected;

  std::vector<const Message*> updates;
  std::vector<const Message*> open_permissions;
  std::set<std::string> open_terminals;

 private:
  void on_said(const Message& message) override { audit_.on_said(message); }
  void on_answer(Probe& plugin, const Message& request, const Message& response) override;
  void on_initiative(Probe& plugin, const Message& message) override;
  std::string serve_terminal(const Message& request);
  [[nodiscard]] bool is_edit_in_scratch(Probe& plugin, wire::JsonView tool_call) const;

  Audit audit_;
  AgentMoves agent_;
  wire::JsonView agent_capabilities_;
  int terminals_ = 0;
};

// What the rules have in common. All of these throw Interrupted.
AcpConversation& open(Probe& plugin);
// Skips the rule unless the agent has the capability.
AcpConversation& open_with(Probe& plugin, std::string_view capability);
// The params of session/new, session/load and session/resume. `session` may be empty.
std::string session_params(Probe& plugin, std::string_view session = {});
std::string only_session(std::string_view session);
// Skips the rule if the agent needs a login.
const Message& create_session(Probe& plugin, const std::string& params);
std::string new_session(Probe& plugin);
// Returns the request's id. `more_blocks` is JSON: content blocks, each after a comma.
std::string prompt(Probe& plugin, const std::string& session, std::string_view text, std::string_view more_blocks = {});
// A prompt that should make an agent ask for permission to edit a file in the scratch folder.
std::string edit_prompt(Probe& plugin);

}  // namespace plugboard::conformance::acp
