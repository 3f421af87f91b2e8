#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/runtime/stream.hpp"

namespace plugboard::runtime {

using dialects::Completed;
using dialects::Error;
using dialects::PermissionRequest;
using dialects::SessionUpdate;
using dialects::TurnEvent;
using TurnStream = Stream<TurnEvent>;

enum class State {
  starting,
  initialized,
  activating,
  running,
  restarting,  // Its process has failed, and a new one is on its way.
  idle,        // Its process has failed, and the next call starts a new one.
  reloaded,    // Only ever seen as an event, just before `running`.
  stopping,
  stopped,
  failed,
};
std::string_view to_string(State state);

// What an instance does of its own accord.
struct Notification {
  std::string method;
  std::string params;  // JSON, or empty.
};
// The method of the host's own Notification that an instance's tools are not what they were.
inline constexpr std::string_view kToolsChanged = "plugboard/tools_changed";
struct StateChange {
  State state;
  std::optional<Failure> failure = {};
  int restarts = 0;
};
// An event of a turn that was opened with `forward` or `invoke`, and so has no stream of its own. Or else a permission
// request that came outside any turn.
struct ForwardedTurnEvent {
  std::string session_id;
  TurnEvent event;
  std::string turn_id = {};  // Empty outside a turn.
};
using dialects::PermissionDecided;
// An Error is the last event of a stream that was cut off.
using InstanceEvent = std::variant<Notification, StateChange, ForwardedTurnEvent, PermissionDecided, Error>;
using EventStream = Stream<InstanceEvent>;

// What an event counts for against a queue's limit.
std::size_t payload_bytes(const TurnEvent& event);
std::size_t payload_bytes(const InstanceEvent& event);

}  // namespace plugboard::runtime
