#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugboard/wire/json_view.hpp"

// What the official host demands of a reverse call.
namespace plugboard::conformance::executa {

// A member that is missing or of the wrong kind. Values are not judged, as they often come from the checker's
// arguments.
std::optional<std::string> check_reverse_params(std::string_view method, wire::JsonView params);

// Whether a call of storage/* or files/* with the scope "user" is one that the manifest allows.
bool allows_user_scope(wire::JsonView manifest, std::string_view method);

}  // namespace plugboard::conformance::executa
