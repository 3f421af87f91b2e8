#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::webcodex {

Suite suite();

inline constexpr std::string_view kInitializeAnswered = "initialize/answered";
inline constexpr std::string_view kListAnswered = "tools/list-answered";
inline constexpr std::string_view kCallAnswered = "call/answered";

common::Rules start_rules();
common::Rules catalogue_rules();
common::Rules call_rules();

}  // namespace plugboard::conformance::webcodex
