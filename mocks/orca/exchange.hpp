#pragma once

#include <string>
#include <vector>

#include "plugboard/mock_orca/commands.hpp"
#include "plugboard/mock_orca/output.hpp"

namespace plugboard::mock_orca {

using Words = std::vector<std::string>;

std::vector<Command> all_commands();
// Carries out one command line, with any fault that waits for it. A refusal is an output too.
Output answer(const Words& words);

}  // namespace plugboard::mock_orca
