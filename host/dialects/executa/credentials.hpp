#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects::executa {

// The host's variable that stores a plugin's credential: PLUGBOARD_CREDENTIAL_MY_TOOL__API_KEY for "my-tool" and
// "API_KEY". No two plugins share one.
std::string credential_variable(std::string_view plugin_id, std::string_view name);

// Each value is a JSON string. All that the request has, and of the `declared` ones that it lacks, those stored.
std::map<std::string, std::string> credentials_for(std::string_view plugin_id, const std::vector<std::string>& declared,
                                                   wire::JsonView from_request);

}  // namespace plugboard::dialects::executa
