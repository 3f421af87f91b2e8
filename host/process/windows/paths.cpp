#include "plugboard/process/paths.hpp"

#include <algorithm>
#include <bit>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/windows/file_names.hpp"
#include "plugboard/process/windows/standard_streams.hpp"

namespace plugboard::process {

namespace fs = std::filesystem;

namespace {

bool starts_with_drive(std::string_view text) {
  return text.size() >= 2 && std::isalpha(static_cast<unsigned char>(text[0])) && text[1] == ':';
}

// Few programs take the prefix that lifts the limit on length.
std::string without_prefix(const fs::path& path) {
  constexpr std::string_view kPrefix = R"(\\?\)";
  const std::string text = boost::replace_first_copy(path.string(), R"(\\?\UNC\)", R"(\\)");
  return text.starts_with(kPrefix) && starts_with_drive(text.substr(kPrefix.size())) ? text.substr(kPrefix.size())
                                                                                     : text;
}

// Empty if it is no file.
std::string path_of_handle(HANDLE opened) {
  std::wstring path(::GetFinalPathNameByHandleW(opened, nullptr, 0, 0) + 1, L'\0');
  path.resize(::GetFinalPathNameByHandleW(opened, path.data(), path.size(), 0));
  return without_prefix(path);
}

// Empty if it cannot be opened.
std::string final_path(const std::string& path) {
  const Descriptor opened = own_handle(
      ::CreateFileW(widen(path).c_str(), 0, kShareAll, nullptr, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  return opened ? path_of_handle(handle_of(opened)) : "";
}

// Windows names a file on a mapped drive by its share.
std::string back_on_drive(const std::string& real, const std::string& drive) {
  const std::string share = boost::trim_right_copy_if(final_path(drive + '\\'), boost::is_any_of("\\")) + '\\';
  const bool is_on_share = starts_with_drive(drive) && share.size() > 1 && (real + '\\').starts_with(share);
  return is_on_share ? drive + '\\' + real.substr(std::min(share.size(), real.size())) : real;
}

}  // namespace

std::string_view folder_separators() { return "\\/"; }

bool is_absolute_path(std::string_view text) {
  if (starts_with_drive(text)) return has_folder(text.substr(2, 1));
  return text.size() > 2 && has_folder(text.substr(0, 1)) && has_folder(text.substr(1, 1));
}

fs::path absolute_path(const fs::path& path) {
  const std::string whole = without_prefix(full_path(path));
  if (starts_with_drive(whole)) return whole;
  throw std::runtime_error(
      fmt::format("{} is on no drive; if it is on the network, give its share a drive letter with `net use`", whole));
}

fs::path real_path(const fs::path& path, std::error_code& error) {
  const std::string whole = without_prefix(full_path(path));
  // Merely to open one that is on no drive would sign in to another machine, or connect to a pipe.
  if (!starts_with_drive(whole)) {
    error = std::make_error_code(std::errc::not_supported);
    return {};
  }
  const std::string real = final_path(whole);
  if (real.empty()) {
    set_errno_from();
    error.assign(errno, std::generic_category());
    return {};
  }
  error.clear();
  return starts_with_drive(real) ? real : back_on_drive(real, whole.substr(0, 2));
}

// Windows takes each ".." by its name, before it follows any link.
fs::path weakly_real_path(const fs::path& path, std::error_code& error) {
  const fs::path whole = without_prefix(full_path(path));
  for (fs::path start = whole; !start.empty(); start = start.parent_path()) {
    fs::path real = real_path(start, error);
    if (!error) return start == whole ? real : real / whole.lexically_relative(start);
    if (error != std::errc::no_such_file_or_directory || !start.has_relative_path()) break;
  }
  return {};
}

void remove_tree(const fs::path& folder) {
  try {
    ConfinedFolder(folder.parent_path()).remove({folder.filename().string()});
  } catch (const FileError&) {
    return;
  }
}

std::string file_uri(const fs::path& path) {
  const std::string text = boost::replace_all_copy(path.string(), "\\", "/");
  return (starts_with_drive(text) ? "file:///" : "file:") + text;
}

std::string as_file_name(const std::string& name) {
  std::string escaped;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char character = name[at];
    const bool is_last = at + 1 == name.size();
    const bool needs_escape = (character != '/' && is_reserved_in_names(character)) ||
                              (is_last && (character == '.' || character == ' ')) || (at == 0 && is_device_name(name));
    escaped += needs_escape ? fmt::format("%{:02X}", static_cast<unsigned char>(character)) : std::string(1, character);
  }
  return escaped;
}

fs::path temporary_folder_of(const Environment& environment) {
  for (const char* const name : {"TMP", "TEMP"}) {
    if (const auto named = environment.find(name); named != environment.end()) return named->second;
  }
  return {};
}

fs::path file_behind(StandardStream stream) {
  return ::GetFileType(handle_of(stream)) == FILE_TYPE_DISK ? path_of_handle(handle_of(stream)) : "";
}

// That of std::filesystem has only whole seconds here.
std::int64_t time_of_last_write(const fs::path& file) {
  WIN32_FILE_ATTRIBUTE_DATA facts{};
  ::GetFileAttributesExW(file.c_str(), GetFileExInfoStandard, &facts);
  return std::bit_cast<std::int64_t>(facts.ftLastWriteTime);
}

}  // namespace plugboard::process
