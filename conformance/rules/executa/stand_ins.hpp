#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance::executa {

// A result of the shape that the official host gives to this reverse call, with nothing real behind it.
std::optional<std::string> stand_in_for(std::string_view method, wire::JsonView params);

}  // namespace plugboard::conformance::executa
