#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::ora {

Suite suite();

inline constexpr std::string_view kRegisters = "register/sent";
inline constexpr std::string_view kKeepsRunning = "process/keeps-running";
inline constexpr std::string_view kExits = "shutdown/exits";

common::Rules registration_rules();
common::Rules agent_rules();
common::Rules request_rules();

}  // namespace plugboard::conformance::ora
