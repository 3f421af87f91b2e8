#pragma once

#include <string>
#include <string_view>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::transcript {

// `json` with the member at a dotted `path` replaced or added, or removed if `value` is empty.
std::string with_member(wire::JsonView json, std::string_view path, std::string_view value);

}  // namespace plugboard::transcript
