#pragma once

#include <memory>

#include "plugboard/gateway/request.hpp"
#include "plugboard/gateway/roster.hpp"

namespace plugboard::gateway {

void list_prompts(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
void get_prompt(const std::shared_ptr<Roster>& roster, const RequestPtr& request);
// An argument of a prompt, or of a resource's template.
void complete_argument(const std::shared_ptr<Roster>& roster, const RequestPtr& request);

}  // namespace plugboard::gateway
