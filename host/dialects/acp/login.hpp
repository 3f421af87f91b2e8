#pragma once

#include <optional>
#include <string>

#include "plugboard/rpc/result.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects::acp {

// How to log in, if that is what the agent's error asks for. `initialized` is its result of `initialize`.
std::optional<std::string> login_advice(const Failure& failure, wire::JsonView initialized);

}  // namespace plugboard::dialects::acp
