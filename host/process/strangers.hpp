#pragma once

#include <string>
#include <vector>

// Processes that another program has started for us, and that have a path of our own making among their arguments.
namespace plugboard::process {

std::vector<int> running_with_argument(const std::string& argument);
void kill_those_with_argument(const std::string& argument);
// Whether the process table has this id for a program of this name, even as a zombie.
bool is_listed(int pid, const std::string& name);

}  // namespace plugboard::process
