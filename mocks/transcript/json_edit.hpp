#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::transcript {

// `json` with the member at a dotted `path` replaced or added, or removed if `value` is empty.
std::string with_member(wire::JsonView json, std::string_view path, std::string_view value);

// `json` with `change` applied to the text of each string value. All that it leaves alone stays byte for byte.
std::string with_strings(wire::JsonView json, const std::function<std::string(std::string)>& change);

}  // namespace plugboard::transcript
