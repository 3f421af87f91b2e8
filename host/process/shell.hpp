#pragma once

#include <string>
#include <vector>

namespace plugboard::process {

// The words that have a shell run a command line. That is bash if the system has it, since models write for that.
std::vector<std::string> shell_command(const std::string& line);

}  // namespace plugboard::process
