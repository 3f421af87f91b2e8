#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/rules/mcp_client/audit.hpp"

namespace plugboard::conformance::mcp_client {

Suite suite();

using Eras = McpClientProbe::Eras;

inline constexpr std::string_view kOpens = "client/opens";
inline constexpr std::string_view kOpensLegacy = "client/opens-legacy";
inline constexpr std::string_view kTellsFailure = "client/failure/in-exit-status";

common::Rules opening_rules();
common::Rules message_rules();
common::Rules result_rules();
common::Rules schema_rules();
common::Rules lifetime_rules();

// Skips the rule unless the client's command has shown that.
void need(const McpClientProbe& client, std::string_view occasion);
// Passes if it gets as far as with a sound server: to the same requests, and to the exit status 0. `despite` is what
// this server has done.
Verdict gets_through(McpClientProbe& client, std::string_view despite);
// For a client whose exit status tells: whether it has taken its call for a success.
bool takes_for_success(McpClientProbe& client);

}  // namespace plugboard::conformance::mcp_client
