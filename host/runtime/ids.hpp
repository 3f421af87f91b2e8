#pragma once

#include <string>

namespace plugboard::runtime {

// A random UUID, for instances and sessions.
std::string new_id();

}  // namespace plugboard::runtime
