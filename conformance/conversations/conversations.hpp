#pragma once

#include <map>
#include <memory>
#include <string>

#include "plugboard/conformance/probe.hpp"

// The manners of the dialects. That of ora-ipc stands beside its rules.
namespace plugboard::conformance {

std::unique_ptr<Conversation> make_ora_conversation();
std::unique_ptr<Conversation> make_webcodex_conversation();
std::unique_ptr<Conversation> make_executa_conversation();
std::unique_ptr<Conversation> make_acp_conversation();

// Pairs each response with its request, carried or not.
class PairingConversation : public Conversation {
 public:
  void take_leave(Probe& /*plugin*/) override {}

  void on_sent(Probe& /*plugin*/, const Message& message) final {
    if (transcript::innermost(message).kind() == wire::MessageKind::request)
      requests_[transcript::pairing_key(message)] = &message;
  }

  void on_received(Probe& plugin, const Message& message) final {
    if (transcript::innermost(message).kind() != wire::MessageKind::response) return on_initiative(plugin, message);
    on_answer(plugin, *requests_.at(transcript::pairing_key(message)), message);
  }

 private:
  virtual void on_answer(Probe& plugin, const Message& request, const Message& response) = 0;
  // A request or notification of the plugin's.
  virtual void on_initiative(Probe& plugin, const Message& message) = 0;

  std::map<std::string, const Message*> requests_;
};

// What is wrong with an agent's result for an ACP request.
std::optional<wire::Finding> check_agent_result(wire::JsonView method, wire::JsonView result);

}  // namespace plugboard::conformance
