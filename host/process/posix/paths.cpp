#include "plugboard/process/paths.hpp"

namespace plugboard::process {

namespace fs = std::filesystem;

std::string_view folder_separators() { return "/"; }

bool is_absolute_path(std::string_view text) { return text.starts_with('/'); }

fs::path absolute_path(const fs::path& path) { return fs::absolute(path); }

fs::path real_path(const fs::path& path, std::error_code& error) { return fs::canonical(path, error); }

fs::path weakly_real_path(const fs::path& path, std::error_code& error) { return fs::weakly_canonical(path, error); }

void remove_tree(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

std::string file_uri(const fs::path& path) { return "file://" + path.string(); }

std::string as_file_name(const std::string& name) { return name; }

fs::path temporary_folder_of(const Environment& environment) {
  const auto named = environment.find("TMPDIR");
  return named == environment.end() ? "/tmp" : named->second;
}

fs::path file_behind(StandardStream stream) { return "/dev/fd/" + std::to_string(static_cast<int>(stream)); }

std::int64_t time_of_last_write(const fs::path& file) {
  std::error_code unreadable;
  const auto time = fs::last_write_time(file, unreadable);
  return unreadable ? 0 : time.time_since_epoch().count();
}

}  // namespace plugboard::process
