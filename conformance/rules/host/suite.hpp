#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::host {

Suite suite();

inline constexpr std::string_view kListens = "host/listens";
inline constexpr std::string_view kStarts = "host/start/answered";
inline constexpr std::string_view kInvokes = "host/invoke/answered";
// A host's own deadline may be this many timeouts away.
inline constexpr int kDeadlinePatience = 6;

common::Rules discovery_rules();
common::Rules lifecycle_rules();
common::Rules call_rules();
common::Rules pipe_rules();
common::Rules failure_rules();
common::Rules agent_rules();

}  // namespace plugboard::conformance::host
