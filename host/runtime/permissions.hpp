#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/runtime/events.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

using Publisher = std::function<void(InstanceEvent)>;

// The open permission requests of one agent. Each gets exactly one answer: the client's, the policy's, or a rejection
// after the timeout.
class Permissions {
 public:
  Permissions(EventLoop& loop, std::shared_ptr<const HostOptions> options, std::shared_ptr<dialects::Agent> agent,
              Publisher publish);

  // The request to put to the client, under an id of our own making. Nothing if the host has answered it.
  std::optional<PermissionRequest> open(const std::string& session_id, PermissionRequest request);
  void answer(const std::string& session_id, const std::string& permission_id, std::string_view outcome,
              ReplyHandler on_reply);
  // For a turn that has ended or been cancelled, whose requests the agent's side has answered as cancelled.
  void forget(const std::string& session_id);

 private:
  struct Open {
    std::string session_id;
    PermissionRequest request;  // Under the agent's side's id.
    std::unique_ptr<process::Timer> timer = {};
  };

  void decide(const std::string& id, const Open& open, dialects::acp::Decision decision, std::string_view reason);

  EventLoop& loop_;
  std::shared_ptr<const HostOptions> options_;
  std::shared_ptr<dialects::Agent> agent_;
  Publisher publish_;
  std::map<std::string, Open> open_;
};

}  // namespace plugboard::runtime
