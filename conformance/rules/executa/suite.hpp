#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::executa {

Suite suite();

inline constexpr std::string_view kInitializeAnswered = "initialize/answered";
inline constexpr std::string_view kKeepsServing = "process/keeps-serving";
inline constexpr std::string_view kDescribeAnswered = "describe/answered";
inline constexpr std::string_view kUnknownToolAnswered = "invoke/unknown-tool/answered";
inline constexpr std::string_view kInvokeAnswered = "invoke/answered";

common::Rules start_rules();
common::Rules describe_rules();
common::Rules invoke_rules();
common::Rules wrong_argument_rules();
common::Rules credential_rules();
common::Rules reverse_rules();

}  // namespace plugboard::conformance::executa
