#pragma once

#include <vector>

#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance::common {

// No plugin has this tool, so calling it is safe.
inline constexpr std::string_view kUnknownTool = "plugboard_no_such_tool";

// What --calls lists and, under --exercise, a plain and an awkward call of each of `tools`, an array of
// {name, inputSchema}. Throws CannotRun if a listed tool is not among them.
std::vector<SafeCall> allowed_calls(const CheckOptions& options, wire::JsonView tools);

}  // namespace plugboard::conformance::common
