#pragma once

#include <string>

#include "plugboard/mock_orca/output.hpp"
#include "plugboard/mock_orca/world.hpp"

namespace plugboard::mock_orca {

// These lose the reply, before the effect or after it.
inline constexpr const char* kBreakdowns =
    "hang|signal|no_output|bad_json|oversized|runtime_timeout|runtime_unavailable|not_sent|reply";
// These are ways in which one command can end.
inline constexpr const char* kOutcomes =
    "start_failed|start_unknown|stop_unknown|release_unknown|release_pending|not_accepted";

// The first of those that wait for this command, which it uses up. Null if there is none.
Json take_fault(World& world, const std::string& command);
bool is_breakdown(const Json& fault);
// Prints nothing itself. It throws a Refusal, or never returns, for the faults that do.
Output break_down(const Json& fault, const Json& request_id);

}  // namespace plugboard::mock_orca
