#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::client {

Suite suite();

inline constexpr std::string_view kInitializes = "client/initialize/sent";
inline constexpr std::string_view kPrompts = "client/prompt/sent";
inline constexpr std::string_view kAnswersUnknown = "client/unknown-request/answered";

common::Rules opening_rules();
common::Rules message_rules();
common::Rules service_rules();

}  // namespace plugboard::conformance::client
