#pragma once

#include <memory>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/roster.hpp"

namespace plugboard::gateway {

void list_tools(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
void call_tool(const std::shared_ptr<Roster>& roster, const RequestPtr& request);

}  // namespace plugboard::gateway
