#pragma once

#include <string>
#include <vector>

namespace plugboard::dialects {

// For people: the script, module or package that a command runs, in place of its interpreter.
std::string name_of_command(const std::vector<std::string>& command);

}  // namespace plugboard::dialects
