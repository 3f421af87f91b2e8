#pragma once

#include <memory>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/roster.hpp"

namespace plugboard::gateway {

void list_resources(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
void list_templates(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
void read_resource(const std::shared_ptr<Roster>& roster, const RequestPtr& request);

}  // namespace plugboard::gateway
