#pragma once

#include "plugboard/conformance/cli/arguments.hpp"
#include "plugboard/conformance/cli/console.hpp"

// For --mcp-config.
namespace plugboard::conformance {

// The server that the arguments name, or the only one that the file has. Throws CannotRun and ConfigError.
Target listed_server(const Arguments& arguments);

// Checks each server in turn, and ends with a table. Returns the exit status.
int check_listed_servers(const Arguments& arguments, Console& console);

}  // namespace plugboard::conformance
