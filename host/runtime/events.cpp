#include "plugboard/runtime/events.hpp"

namespace plugboard::runtime {

std::string_view to_string(State state) {
  switch (state) {
    case State::starting: return "starting";
    case State::initialized: return "initialized";
    case State::activating: return "activating";
    case State::running: return "running";
    case State::restarting: return "restarting";
    case State::idle: return "idle";
    case State::reloaded: return "reloaded";
    case State::stopping: return "stopping";
    case State::stopped: return "stopped";
    case State::failed: break;
  }
  return "failed";
}

std::size_t payload_bytes(const TurnEvent& event) { return dialects::size_of(event); }

std::size_t payload_bytes(const InstanceEvent& event) {
  if (const auto* sent = std::get_if<Notification>(&event)) return sent->method.size() + sent->params.size();
  if (const auto* turn = std::get_if<ForwardedTurnEvent>(&event)) return payload_bytes(turn->event);
  if (const auto* decided = std::get_if<PermissionDecided>(&event)) return decided->permission.size();
  return 0;
}

}  // namespace plugboard::runtime
