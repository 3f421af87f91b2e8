#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/process/environment.hpp"
#include "plugboard/process/self.hpp"

// Where the paths of systems differ, and std::filesystem does not hide it.
namespace plugboard::process {

// The characters that stand between the names of a path. The first is the usual one.
std::string_view folder_separators();
inline bool has_folder(std::string_view word) {
  return word.find_first_of(folder_separators()) != std::string_view::npos;
}
// For any bytes, even those that are no path.
bool is_absolute_path(std::string_view text);

// As `absolute`. On Windows it throws std::runtime_error for \\server\share, which std::filesystem would put on a
// drive.
std::filesystem::path absolute_path(const std::filesystem::path& path);
// As `canonical` and `weakly_canonical`. On Windows they also follow junctions, and give each name its stored case.
std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error);
std::filesystem::path weakly_real_path(const std::filesystem::path& path, std::error_code& error);

// As `remove_all`, leaving what cannot be removed. On Windows that one would go through a junction.
void remove_tree(const std::filesystem::path& folder);

// For an absolute path. Nothing in it is escaped.
std::string file_uri(const std::filesystem::path& path);
// `name` with whatever no file's name may hold here written as %XX. A slash stays.
std::string as_file_name(const std::string& name);

// Where a program with this environment puts its temporary files.
std::filesystem::path temporary_folder_of(const Environment& environment);
// Empty, or no regular file, unless the stream is redirected to one.
std::filesystem::path file_behind(StandardStream stream);
// In a unit of the system's own, and as exact as that has it. 0 if it cannot be read.
std::int64_t time_of_last_write(const std::filesystem::path& file);

}  // namespace plugboard::process
