#include "plugboard/runtime/permissions.hpp"

namespace plugboard::runtime {

Permissions::Permissions(const HostOptions& options, std::shared_ptr<dialects::TurnOwner> owner,
                         const Publisher& publish)
    : owner_(std::move(owner)) {
  const auto publish_turn_event = [publish](const std::string& session_id, const std::string& turn_id,
                                            TurnEvent event) {
    publish(ForwardedTurnEvent{session_id, std::move(event), turn_id});
  };
  owner_->configure(
      {options.permissions, options.permission_timeout, publish_turn_event, publish, options.login_timeout});
}

}  // namespace plugboard::runtime
