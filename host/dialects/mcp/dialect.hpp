#pragma once

#include <filesystem>
#include <vector>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects::mcp {

const Dialect& dialect();

// The servers in the configuration file of an MCP client. A PluginList::Reader. One that cannot be started here, such
// as a remote one, is dormant.
std::vector<Manifest> read_client_config(const std::filesystem::path& file, std::vector<ConfigError>& problems);

}  // namespace plugboard::dialects::mcp
