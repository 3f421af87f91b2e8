#pragma once

#include <map>
#include <string>

#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance {

// Pairs each response with its request, carried or not.
class PairingConversation : public Conversation {
 public:
  void stop_politely(Probe& plugin) override { plugin.close_stdin(); }

  void on_sent(Probe& plugin, const Message& message) final {
    on_said(plugin, message);
    if (transcript::innermost(message).kind() == wire::MessageKind::request)
      requests_[transcript::pairing_key(message)] = &message;
  }

  void on_received(Probe& plugin, const Message& message) final {
    if (transcript::innermost(message).kind() != wire::MessageKind::response)
      return on_request_or_notification(plugin, message);
    on_answer(plugin, *requests_.at(transcript::pairing_key(message)), message);
  }

 private:
  virtual void on_said(Probe& /*plugin*/, const Message& /*message*/) {}
  virtual void on_answer(Probe& plugin, const Message& request, const Message& response) = 0;
  // A request or notification of the plugin's.
  virtual void on_request_or_notification(Probe& plugin, const Message& message) = 0;

  std::map<std::string, const Message*> requests_;
};

}  // namespace plugboard::conformance
