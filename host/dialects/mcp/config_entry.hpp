#pragma once

#include <functional>
#include <string>

#include "plugboard/dialects/mcp/variables.hpp"

// One server in the file of a client, a registry or a bundle.
namespace plugboard::dialects::mcp {

// The manifest of the server `name`, which `complete` gives its command. It is dormant if that lacks an input.
Manifest make_server(const std::string& name, const std::filesystem::path& file,
                     const std::function<void(Manifest&)>& complete);

// Reads an entry in any client's spelling.
void read_entry(const Config& entry, const Variables& variables, Manifest& manifest);

// These two are in packaged_servers.cpp.
Manifest read_registry_entry(const Config& root);
Manifest read_bundle_manifest(const Config& root);

inline constexpr std::string_view kIsRemote = "it is a remote server, and Plugboard starts only those on stdio";

}  // namespace plugboard::dialects::mcp
