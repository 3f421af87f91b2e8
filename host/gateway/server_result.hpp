#pragma once

#include <string>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/roster.hpp"

namespace plugboard::gateway {

// Answers a call with the result of an MCP server's tool. A large one is worked on by the side thread, unless it has
// to be changed.
void pass_result_on(Roster& roster, const PluginPtr& server, const RequestPtr& request, std::string result,
                    bool wraps_output);

}  // namespace plugboard::gateway
