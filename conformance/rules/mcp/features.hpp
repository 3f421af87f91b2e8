#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/rules/mcp/conversation.hpp"

// Resources, prompts, completion and logging. None of their requests changes anything, so they need no permission.
namespace plugboard::conformance::mcp {

// The parts of feature_rules.
common::Rules resource_rules();
common::Rules prompt_rules();
common::Rules completion_rules();
common::Rules logging_rules();

inline constexpr std::size_t kMostTried = 10;
// The first items of a list, up to kMostTried. None if the server does not declare it.
std::vector<wire::JsonView> some_of(Probe& server, const List& which);
// The request may fail for want of something, or for arguments that make no sense to it, but not of the method.
Verdict finds_method(std::string_view what, const Message& reply);

}  // namespace plugboard::conformance::mcp
