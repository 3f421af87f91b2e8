#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::mocks {

// Runs `command` between our stdio and its own, changing no byte, and writes a transcript of what passes. If `file`
// exists, a number is added to the name. With no dialect, the first message tells it. Returns the plugin's exit status.
int record(const std::vector<std::string>& command, const std::filesystem::path& file,
           const dialects::Dialect* dialect);

}  // namespace plugboard::mocks
