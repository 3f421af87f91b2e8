#pragma once

#include <string>

#include "plugboard/sdk/plugin.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::sdk {

// Half a surrogate pair becomes U+FFFD. Throws InvalidArguments for a number that no double holds.
Json to_tree(wire::JsonView json);
// Invalid UTF-8 becomes U+FFFD, and NaN null.
std::string to_text(const Json& json, int indent = -1);

}  // namespace plugboard::sdk
