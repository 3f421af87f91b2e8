#pragma once

#include <string>
#include <vector>

namespace plugboard::conformance {

// Quoted, where need be, so that the system's shell reads them back as they are.
// The result has no control character but LF, and is valid UTF-8.
std::string shell_word(const std::string& word);
std::string shell_command(std::vector<std::string> command);

}  // namespace plugboard::conformance
