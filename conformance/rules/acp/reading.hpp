#pragma once

#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

// Questions about ACP's values that several rules ask.
namespace plugboard::conformance::acp {

// Whether the capability at this path is true, or an object.
bool has_capability(wire::JsonView capabilities, std::string_view dotted_path);
// The words of the user or the agent, or the work on a tool or a plan, as against a session's title, commands or usage.
bool is_turn_content(wire::JsonView update);
// The values of a select option, whether they are in groups or not.
std::vector<wire::JsonView> values_of(wire::JsonView option);
// The ids in the `session` content of the tool call that an update or a request for permission describes.
std::vector<wire::JsonView> sessions_in_tool_call(wire::JsonView params);

}  // namespace plugboard::conformance::acp
