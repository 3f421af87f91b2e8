#pragma once

#include <string>

#include "plugboard/gateway/request.hpp"

// A tool's or prompt's name tells its server, and a resource's URI need not. So the "requestState" of a read is marked
// with the server that has asked, and the client's answers go to that one alone. States are JSON here, or empty.
namespace plugboard::gateway {

std::string state_for_client(const Request& request, const std::string& plugin_id, wire::JsonView own_state);
bool is_state_of(const std::string& plugin_id, wire::JsonView state);
// From a modern request's params.
std::string state_for_server(const Request& request);

}  // namespace plugboard::gateway
