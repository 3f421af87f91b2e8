#pragma once

#include <string>

namespace plugboard::runtime {

// A random UUID, for instances, sessions and permission requests.
std::string new_id();

}  // namespace plugboard::runtime
