#pragma once

#include <string>

namespace plugboard::process {

// A UUID.
std::string random_id();

}  // namespace plugboard::process
