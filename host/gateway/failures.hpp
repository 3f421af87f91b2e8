#pragma once

#include <string>

#include "plugboard/gateway/request.hpp"

namespace plugboard::gateway {

// Words for a client on a call that failed. Others' calls may have left their mark in stderr, so a client that shares
// the plugin does not get its lines.
std::string explain(const Context& context, const Failure& failure);
// The failure's code and outcome, as JSON.
std::string facts_of(const Failure& failure);
// Ends a request with the server's own error, or else with one that explains the failure.
void fail_request(const Context& context, Request& request, const Failure& failure);

}  // namespace plugboard::gateway
