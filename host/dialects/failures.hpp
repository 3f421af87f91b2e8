#pragma once

#include <string>
#include <string_view>

#include "plugboard/rpc/result.hpp"

// Failures that read the same in several dialects.
namespace plugboard::dialects {

inline constexpr std::string_view kOutputSchemaViolation = "plugin_output_schema_violation";

Failure handshake_failure(std::string_view peer, std::string_view code, std::string_view problem);
// For a call whose arguments fail the tool's input schema.
Failure arguments_mismatch(std::string mismatch);
Failure invalid_tool_result(std::string_view peer, std::string_view tool, std::string_view code,
                            std::string_view problem);

}  // namespace plugboard::dialects
