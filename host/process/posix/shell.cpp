#include "plugboard/process/shell.hpp"

namespace plugboard::process {

std::vector<std::string> shell_command(const std::string& line) { return {"/bin/sh", "-c", "--", line}; }

}  // namespace plugboard::process
