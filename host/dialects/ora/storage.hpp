#pragma once

#include <filesystem>
#include <string_view>

#include "plugboard/dialects/reverse_calls.hpp"

// `ora/storage/*`: files in the plugin's data folder, and nowhere else.
namespace plugboard::dialects::ora {

bool is_storage_method(std::string_view method);

// It may block.
ReverseAnswer serve_storage(const std::filesystem::path& data_folder, std::string_view method, wire::JsonView params);

}  // namespace plugboard::dialects::ora
