#pragma once

#include <string>
#include <vector>

namespace plugboard::process {

// The words that have the system's shell run a command line.
std::vector<std::string> shell_command(const std::string& line);

}  // namespace plugboard::process
