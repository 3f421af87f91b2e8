#pragma once

#include <optional>
#include <string>

#include "plugboard/rpc/result.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects::acp {

// Whether an agent's error has ACP's code for a missing login, or the usual words.
bool asks_for_login(wire::JsonView error);
// Whether it has the words. Outside ACP, the code may mean anything.
bool speaks_of_login(wire::JsonView error);
// The failure as `auth_required`, with the agent's ways to log in. `initialized` has those as "authMethods".
Failure as_login_failure(Failure failure, wire::JsonView initialized);
// How to log in, if that is what the agent's error asks for. `initialized` is its result of `initialize`.
std::optional<std::string> login_advice(const Failure& failure, wire::JsonView initialized);

}  // namespace plugboard::dialects::acp
