#pragma once

#include "plugboard/orca/tool.hpp"

namespace plugboard::orca {

// Whether the request's worktree has one terminal that can be its coordinator.
Json look_up_coordinator(const Request& request);
// Creates one only if there is provably none.
Json ensure_coordinator(const Request& request);

}  // namespace plugboard::orca
