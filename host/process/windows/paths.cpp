#include "plugboard/process/paths.hpp"

#include <algorithm>
#include <bit>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/process/windows/file_names.hpp"
#include "plugboard/process/windows/standard_streams.hpp"

namespace plugboard::process {

namespace fs = std::filesystem;

namespace {

// Empty if it is no file. The prefix that lifts the limit on length is dropped, since few programs take that.
fs::path path_of_handle(HANDLE opened) {
  std::wstring path(::GetFinalPathNameByHandleW(opened, nullptr, 0, 0) + 1, L'\0');
  path.resize(::GetFinalPathNameByHandleW(opened, path.data(), path.size(), 0));
  boost::replace_first(path, LR"(\\?\UNC\)", LR"(\\)");
  boost::replace_first(path, LR"(\\?\)", L"");
  return path;
}

bool starts_with_drive(std::string_view text) {
  return text.size() >= 2 && std::isalpha(static_cast<unsigned char>(text[0])) && text[1] == ':';
}

}  // namespace

std::string_view folder_separators() { return "\\/"; }

bool is_absolute_path(std::string_view text) {
  if (starts_with_drive(text)) return has_folder(text.substr(2, 1));
  return text.size() > 2 && has_folder(text.substr(0, 1)) && has_folder(text.substr(1, 1));
}

fs::path real_path(const fs::path& path, std::error_code& error) {
  const Descriptor opened =
      own_handle(::CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                               OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  fs::path real = opened ? path_of_handle(handle_of(opened)) : fs::path();
  error.clear();
  if (real.empty()) {
    set_errno_from();
    error.assign(errno, std::generic_category());
  }
  return real;
}

// Windows takes each ".." by its name, before it follows any link.
fs::path weakly_real_path(const fs::path& path, std::error_code& error) {
  const fs::path whole = full_path(path);
  for (fs::path start = whole; !start.empty(); start = start.parent_path()) {
    fs::path real = real_path(start, error);
    if (!error) return start == whole ? real : real / whole.lexically_relative(start);
    if (error != std::errc::no_such_file_or_directory || !start.has_relative_path()) break;
  }
  return {};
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
  return ::GetFileType(handle_of(stream)) == FILE_TYPE_DISK ? path_of_handle(handle_of(stream)) : fs::path();
}

// That of std::filesystem has only whole seconds here.
std::int64_t time_of_last_write(const fs::path& file) {
  WIN32_FILE_ATTRIBUTE_DATA facts{};
  ::GetFileAttributesExW(file.c_str(), GetFileExInfoStandard, &facts);
  return std::bit_cast<std::int64_t>(facts.ftLastWriteTime);
}

}  // namespace plugboard::process
