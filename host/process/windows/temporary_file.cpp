#include "plugboard/process/temporary_file.hpp"

#include "plugboard/process/paths.hpp"
#include "plugboard/process/random_id.hpp"
#include "plugboard/process/windows/private_rights.hpp"

namespace plugboard::process {
namespace {

// Short, since many programs cannot open a path of over 260 characters.
std::string random_part() { return random_id().substr(0, 8); }

}  // namespace

std::filesystem::path write_temporary_file(const std::filesystem::path& folder, const std::string& prefix,
                                           const std::string& suffix, std::string_view bytes) {
  for (;;) {
    const std::filesystem::path name = full_path(folder / (prefix + random_part()).append(suffix));
    const auto file = create_private_file(name);
    if (!file) continue;
    if (write_all(file->get(), bytes)) return name;
    const DWORD error = ::GetLastError();
    ::DeleteFileW(name.c_str());
    throw_error("cannot write " + name.string(), error);
  }
}

std::filesystem::path make_temporary_folder(const std::string& prefix) {
  // TEMP often has short names in it, such as RUNNER~1, which a child would report otherwise.
  std::error_code unreadable;
  std::filesystem::path system_folder = real_path(std::filesystem::temp_directory_path(), unreadable);
  // Some RAM disks cannot tell a file's path.
  if (unreadable) system_folder = std::filesystem::temp_directory_path();
  SECURITY_ATTRIBUTES attributes = private_attributes();
  for (;;) {
    const auto name = system_folder / (prefix + random_part());
    if (::CreateDirectoryW(name.c_str(), &attributes)) return name;
    const DWORD error = ::GetLastError();
    if (error != ERROR_ALREADY_EXISTS) throw_error("cannot create " + name.string(), error);
  }
}

std::optional<Descriptor> create_private_file(const std::filesystem::path& file) {
  SECURITY_ATTRIBUTES attributes = private_attributes();
  Descriptor created = own_handle(::CreateFileW(file.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                                &attributes, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr));
  if (created) return created;
  const DWORD error = ::GetLastError();
  if (::GetFileAttributesW(file.c_str()) != INVALID_FILE_ATTRIBUTES) return std::nullopt;
  throw_error("cannot create " + file.string(), error);
}

}  // namespace plugboard::process
