#pragma once

#include <string>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/shared_plugin.hpp"

namespace plugboard::gateway {

// A failure may quote its plugin's stdout or stderr, where others' calls have left their mark. If clients share the
// plugin, that part goes to the host's log instead.
Failure redacted_if_shared(const SharedPlugin& plugin, Failure failure);
// Whether the server has answered that it has no such method.
bool is_method_not_found(const Failure& failure);
// Words for a client on a call that failed.
std::string explain(const Failure& failure);
// The failure's code and outcome, as JSON.
std::string facts_of(const Failure& failure);
// Ends a request with the server's own error, or else with one that explains the failure.
void fail_request(Request& request, const Failure& failure);

}  // namespace plugboard::gateway
