#pragma once

#include "plugboard/conformance/agent_moves.hpp"
#include "plugboard/conformance/rules/common/calling_back.hpp"
#include "plugboard/conformance/rules/common/pairing.hpp"
#include "plugboard/dialects/ora/child_processes.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/dialects/ora/registration.hpp"

namespace plugboard::conformance::ora {

namespace spec = dialects::ora;

namespace findings {
inline constexpr std::string_view kUnregistered = "workbench/registers-listed-methods";
inline constexpr std::string_view kInnerMalformed = "agent/acp/well-formed";
inline constexpr std::string_view kInnerTooEarly = "agent/acp/after-start";
inline constexpr std::string_view kInnerNotObject = "agent/acp/object-params";
inline constexpr std::string_view kMissingProgramCode = "agent/start/missing-program-code";
inline constexpr std::string_view kUnknownRequest = "reverse/known-method";
inline constexpr std::string_view kRequestParams = "reverse/params-valid";
}  // namespace findings

// Occasions.
inline constexpr std::string_view kCarriedMessage = "message in agent/acp";
inline constexpr std::string_view kHostRequest = "request to the host";

class OraConversation final : public PairingConversation, public common::CallingBack {
 public:
  void await_greeting(Probe& plugin) override;
  void open(Probe& plugin) override { await_greeting(plugin); }
  void warm_up(Probe& plugin) override;
  void stop_politely(Probe& plugin) override;
  void send_random_message(Probe& plugin, MoveChoices& choices) override;
  std::vector<SafeCall> allowed_calls(Probe& plugin) override;
  const Message& make_call(Probe& plugin, const SafeCall& call) override;

  std::string send_call(Probe& plugin, const SafeCall& call) override;
  [[nodiscard]] int patience_for(const std::string& /*tool*/) const override { return kAgentPatience; }
  // Ora calls only what is registered, so it is the same call again.
  SafeCall request_beside(Probe& plugin, const SafeCall& open) override;
  std::string answer_to(Probe& plugin, const Message& request) override;

  [[nodiscard]] bool has_registered() const { return registration_.has_value(); }
  [[nodiscard]] const spec::Registration& registration() const { return *registration_; }
  [[nodiscard]] bool is_agent(const Probe& plugin) const {
    return registration_->is_agent(plugin.target().manifest.kind);
  }
  const Message& start_agent(Probe& plugin);
  // Sends an ACP request inside agent/acp, and returns its answer.
  wire::Envelope ask_agent(Probe& plugin, const dialects::AgentRequest& request, int patience);

  // If set, each request of the plugin's fails, and no program is ever found.
  bool refuses_requests = false;

 private:
  // What a workbench's page can call. Ora calls none of an agent's own methods.
  [[nodiscard]] std::vector<std::string> page_methods(const Probe& plugin) const;
  [[nodiscard]] std::string params_for(const Probe& plugin, std::string_view input) const;
  // Returns what pairs it with its answer.
  std::string carry(Probe& plugin, const dialects::AgentRequest& request);
  // These record what is wrong with a message of the plugin's, and say whether to act on it all the same.
  bool admit(Probe& plugin, const Message& message) const;
  bool admit_carried(Probe& plugin, const Message& message) const;
  void on_answer(Probe& plugin, const Message& request, const Message& response) override;
  void on_start_answer(Probe& plugin, const Message& response, wire::JsonView result);
  void on_request_or_notification(Probe& plugin, const Message& message) override;
  void on_register(Probe& plugin, const Message& message);
  // In requests.cpp.
  dialects::ReverseAnswer serve(Probe& plugin, const Message& request);

  std::optional<spec::Registration> registration_;
  std::shared_ptr<spec::ChildProcesses> children_;
  AgentMoves moves_;
  std::uint64_t carried_ = 0;
  bool has_started_agent_ = false;
  bool lacks_program_ = false;  // A spawn has been answered with program_not_found.
};

}  // namespace plugboard::conformance::ora
