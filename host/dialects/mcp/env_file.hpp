#pragma once

#include <filesystem>

#include "plugboard/process/environment.hpp"

namespace plugboard::dialects::mcp {

// Lines of NAME=VALUE, as in a .env file. A quoted value may span lines. Throws ConfigError.
process::Environment read_env_file(const std::filesystem::path& file);

}  // namespace plugboard::dialects::mcp
