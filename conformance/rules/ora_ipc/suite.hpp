#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::ora_ipc {

inline constexpr std::string_view kInitializeAnswered = "lifecycle/initialize/answered";
inline constexpr std::string_view kActivateAnswered = "lifecycle/activate/answered";
inline constexpr std::string_view kExits = "lifecycle/exit/exits";
inline constexpr std::string_view kSessionCreated = "agent/forward/new-session";

Suite suite();

common::Rules lifecycle_rules();
common::Rules message_rules();
common::Rules agent_rules();
common::Rules turn_rules();

}  // namespace plugboard::conformance::ora_ipc
