#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::acp {

Suite suite();

inline constexpr std::string_view kInitializeAnswered = "initialize/answered";
inline constexpr std::string_view kNoReplyToNotifications = "jsonrpc/notification/no-reply";
inline constexpr std::string_view kSessionCreated = "session/new/answered";
inline constexpr std::string_view kTurnEnds = "prompt/answered";
inline constexpr std::string_view kRejectedTurnEnds = "permission/rejected-turn-ends";
inline constexpr std::string_view kAllowedTurnEnds = "permission/allowed-turn-ends";
inline constexpr std::string_view kDelegates = "subagent/turn-ends";
inline constexpr std::string_view kCancels = "cancel/stop-reason";

common::Rules handshake_rules();
common::Rules session_rules();
common::Rules mcp_rules();
common::Rules list_rules();
common::Rules setting_rules();
common::Rules error_rules();
common::Rules turn_rules();
common::Rules history_rules();
common::Rules permission_rules();
common::Rules cancel_rules();
common::Rules isolation_rules();
common::Rules subagent_rules();
common::Rules traffic_rules();

}  // namespace plugboard::conformance::acp
