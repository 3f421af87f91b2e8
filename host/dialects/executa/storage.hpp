#pragma once

#include <filesystem>
#include <string_view>

#include "plugboard/dialects/reverse_calls.hpp"

// The key-value store behind `storage/*`. In a plugin's data folder, each key is the file
// `storage/<scope>/<SHA-256 of the key>`, which holds {"version":1,"key","etag","generation","expires_at"?,"value"}.
namespace plugboard::dialects::executa {

bool is_storage_method(std::string_view method);

// A change is on disk before it is answered. It may block.
ReverseAnswer serve_storage(const std::filesystem::path& data_folder, std::string_view method, wire::JsonView params);

}  // namespace plugboard::dialects::executa
