#pragma once

#include <string>
#include <vector>

// Processes that another program has started for us, and that have a path of our own making among their arguments.
namespace plugboard::process {

std::vector<int> running_with_argument(const std::string& argument);
void kill_those_with_argument(const std::string& argument);

}  // namespace plugboard::process
