#pragma once

#include <string>

#include "plugboard/rpc/result.hpp"

// The host quotes a plugin's stderr in one line of a failure's message. A page has room to show it apart.
namespace plugboard::inspector {

std::string message_without_log(const Failure& failure);
// The `Failure` of page/api.ts.
std::string failure_json(const Failure& failure);

}  // namespace plugboard::inspector
