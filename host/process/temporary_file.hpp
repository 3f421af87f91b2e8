#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

// Makes a new file that only this user can read, and returns its absolute path. Throws std::system_error, leaving none.
std::filesystem::path write_temporary_file(const std::filesystem::path& folder, const std::string& prefix,
                                           const std::string& suffix, std::string_view bytes);
// The same for a folder in the system's temporary one. Its path has no link in it.
std::filesystem::path make_temporary_folder(const std::string& prefix);
// Opens a new file that only this user can read. Nothing if the name is taken. Throws std::system_error.
std::optional<Descriptor> create_private_file(const std::filesystem::path& file);

}  // namespace plugboard::process
