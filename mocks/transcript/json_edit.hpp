#pragma once

#include <string>
#include <string_view>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::transcript {

// `json` with the member at a dotted `path` replaced or added, or removed if `value` is empty.
std::string with_member(wire::JsonView json, std::string_view path, std::string_view value);

// `json` with `value` in the place of `part`, which must be a view into it. All other bytes stay as they are.
std::string with_part_replaced(wire::JsonView json, wire::JsonView part, std::string_view value);

}  // namespace plugboard::transcript
