#pragma once

#include <string>

#include "plugboard/mock_orca/output.hpp"
#include "plugboard/mock_orca/world.hpp"

namespace plugboard::mock_orca {

// What a current Orca prints for the result of an orchestration command, unless it gets --full.
Output concise_view(const std::string& command, const Json& result);

}  // namespace plugboard::mock_orca
