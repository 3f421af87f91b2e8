#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::acp {

Suite suite();

inline constexpr std::string_view kInitializeAnswered = "initialize/answered";
inline constexpr std::string_view kSessionCreated = "session/new/answered";
inline constexpr std::string_view kTurnEnds = "prompt/answered";

common::Rules handshake_rules();
common::Rules session_rules();
common::Rules turn_rules();
common::Rules cancel_rules();
common::Rules traffic_rules();

}  // namespace plugboard::conformance::acp
