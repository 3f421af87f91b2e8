#pragma once

#include <string>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/shapes.hpp"

// The result of a tool, as JSON for one request. Some clients show a model only its content, and others only its
// structured output, so data comes as both.
namespace plugboard::gateway {

// `read` is what the host makes of the plugin's `result`.
std::string result_of_other_dialect(const Request& request, wire::JsonView result, const dialects::ToolResult& read,
                                    bool wraps_output);
std::string result_of_mcp_server(const Request& request, wire::JsonView result, bool wraps_output,
                                 const UriMapper& offered_uri);
// Whether that would change nothing, as for most results.
bool passes_as_it_is(std::string_view revision, const wire::JsonMembers& result, bool wraps_output);

}  // namespace plugboard::gateway
