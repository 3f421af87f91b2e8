#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace plugboard::process {

// Makes a new file that only this user can read, and returns its absolute path. Throws std::system_error, leaving none.
std::filesystem::path write_temporary_file(const std::filesystem::path& folder, const std::string& prefix,
                                           const std::string& suffix, std::string_view bytes);

}  // namespace plugboard::process
