#pragma once

#include <optional>
#include <string>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance {

// The first place where `value`, called `name`, does not contain `expected`. An object may have further members. An
// array must have as many elements, each containing its counterpart.
std::optional<std::string> find_difference(wire::JsonView value, wire::JsonView expected, const std::string& name);

}  // namespace plugboard::conformance
