#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/turn_owner.hpp"
#include "plugboard/runtime/events.hpp"
#include "plugboard/runtime/options.hpp"

namespace plugboard::runtime {

using Publisher = std::function<void(InstanceEvent)>;

// Puts an agent's permission requests under the host's options. Each gets exactly one answer: the client's, the
// policy's, or a rejection after the timeout. The TurnOwner keeps them.
class Permissions {
 public:
  Permissions(const HostOptions& options, std::shared_ptr<dialects::TurnOwner> owner, const Publisher& publish);
  Permissions(EventLoop& loop, std::shared_ptr<const HostOptions> options, std::shared_ptr<dialects::Agent> agent,
              Publisher publish)  // NOLINT(performance-unnecessary-value-param): the signature is released.
      : Permissions(*options, dialects::TurnOwner::over(loop, std::move(agent)), publish) {}

  // The request to put to the client, under an id of our own making. Nothing if the host has answered it.
  std::optional<PermissionRequest> open(const std::string& session_id, PermissionRequest request) {
    return owner_->open_permission(session_id, std::move(request));
  }
  void answer(const std::string& session_id, const std::string& permission_id, std::string_view outcome,
              ReplyHandler on_reply) {
    owner_->answer_permission(session_id, permission_id, outcome, std::move(on_reply));
  }
  // For a turn that has ended or been cancelled, whose requests the agent's side has answered as cancelled.
  void forget(const std::string& session_id) { owner_->withdraw_permissions(session_id); }

 private:
  std::shared_ptr<dialects::TurnOwner> owner_;
};

}  // namespace plugboard::runtime
