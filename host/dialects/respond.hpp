#pragma once

#include <string_view>

#include "plugboard/dialects/reverse_calls.hpp"

namespace plugboard::dialects {

// Answers a plugin's request. `id` is JSON.
void respond_with(rpc::Connection& connection, std::string_view id, const ReverseAnswer& answer);

}  // namespace plugboard::dialects
