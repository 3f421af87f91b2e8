#include "plugboard/process/confined_folder.hpp"

#include <fmt/core.h>

#include "plugboard/process/random_id.hpp"
#include "plugboard/process/windows/blocking_io.hpp"
#include "plugboard/process/windows/folder_entries.hpp"
#include "plugboard/process/windows/private_rights.hpp"

namespace plugboard::process {
namespace {

using Kind = FileError::Kind;

// The modes of `open_folder`.
constexpr unsigned kPrivateFolder = 0700;
constexpr unsigned kUsersFolder = 0777;
constexpr std::string_view kDraftPrefix = ".plugboard-draft-";
// Windows cannot lock a folder. With this name, every system leaves the file out of its lists.
constexpr const char* kLockFile = ".plugboard-draft-lock";

// A file that is whole and on disk before it gets its real name. Nobody can remove it for as long as its writer lives.
// The renaming is written through, since a flush after it would keep readers out of the file meanwhile.
class Draft {
 public:
  Draft(const Descriptor& folder, std::string meant_for, std::string_view bytes, PSECURITY_DESCRIPTOR rights)
      : Draft(folder, std::move(meant_for), rights) {  // Delegating, so that the destructor runs if the rest throws.
    if (!write_blocking(handle_of(file_), bytes) || !::FlushFileBuffers(handle_of(file_))) fail_with_file(meant_for_);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!has_its_name_) mark_for_removal(file_);
  }

  bool take_its_name(bool may_replace) {
    has_its_name_ = rename_entry(file_, folder_, meant_for_, may_replace);
    return has_its_name_;
  }

 private:
  Draft(const Descriptor& folder, std::string meant_for, PSECURITY_DESCRIPTOR rights)
      : folder_(folder),
        meant_for_(std::move(meant_for)),
        file_(open_entry(folder, std::string(kDraftPrefix) + random_id(),
                         {.access = FILE_GENERIC_WRITE | DELETE,
                          .disposition = FILE_CREATE,
                          .options = FILE_NON_DIRECTORY_FILE | FILE_WRITE_THROUGH,
                          .rights = rights,
                          .sharing = FILE_SHARE_READ})) {}

  const Descriptor& folder_;
  std::string meant_for_;
  Descriptor file_;
  bool has_its_name_ = false;
};

Descriptor open_regular_file(const Descriptor& folder, const std::string& name, ACCESS_MASK access) {
  Descriptor opened = open_entry(folder, name, {.access = access});
  if (facts_of(opened, name).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
    throw FileError(Kind::wrong_type, name + " is not a regular file");
  return opened;
}

// Empty if the name is free. Throws if anything but a regular file has it.
Descriptor file_to_replace(const Descriptor& folder, const std::string& name) {
  try {
    return open_regular_file(folder, name, READ_CONTROL);
  } catch (const FileError& error) {
    if (error.kind != Kind::not_found) throw;
    return {};
  }
}

// By its attribute or its access list. A renaming over it heeds only the first.
bool is_read_only(const Descriptor& file, const std::string& name) {
  if (facts_of(file, name).dwFileAttributes & FILE_ATTRIBUTE_READONLY) return true;
  const Descriptor writable = own_handle(::ReOpenFile(handle_of(file), FILE_WRITE_DATA, kShareAll, 0));
  return !writable && ::GetLastError() == ERROR_ACCESS_DENIED;
}

// Those of the file that a user's file is to replace. Empty if there is none.
std::vector<std::byte> rights_to_keep(const Descriptor& folder, const std::string& name) {
  const Descriptor old = file_to_replace(folder, name);
  if (!old) return {};
  if (is_read_only(old, name)) throw FileError(Kind::io, name + " is read-only");
  DWORD size = 0;
  ::GetKernelObjectSecurity(handle_of(old), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<std::byte> rights(size);
  if (size > 0 && !::GetKernelObjectSecurity(handle_of(old), DACL_SECURITY_INFORMATION, rights.data(), size, &size))
    fail_with_file(name);
  return rights;
}

void remove_drafts_in(const Descriptor& folder, int depth) {
  for (const FolderEntry& entry : entries_of_folder(folder)) {
    try {
      if (entry.name.starts_with(kDraftPrefix) && entry.name != kLockFile) {
        remove_entry(folder, entry.name);
      } else if (entry.type == FolderEntry::Type::folder && depth < kMaxFolderDepth) {
        remove_drafts_in(open_entry(folder, entry.name, kAsFolder), depth + 1);
      }
    } catch (const FileError&) {
      continue;
    }
  }
}

bool take_lock(const Descriptor& root, Descriptor& lock, DWORD flags) {
  if (lock) return true;
  Descriptor file =
      open_entry(root, kLockFile,
                 {.access = FILE_READ_DATA | FILE_WRITE_DATA, .disposition = FILE_OPEN_IF, .rights = private_rights()});
  OVERLAPPED first_byte{};
  if (!::LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | flags, 0, 1, 0, &first_byte)) {
    if (const DWORD error = ::GetLastError(); error != ERROR_LOCK_VIOLATION) fail_with_file("the folder's lock", error);
    return false;
  }
  lock = std::move(file);
  return true;
}

}  // namespace

ConfinedFolder::ConfinedFolder(const std::filesystem::path& root)
    : root_(own_handle(::CreateFileW(root.c_str(), kAsFolder.access, kAsFolder.sharing, nullptr, OPEN_EXISTING,
                                     FILE_FLAG_BACKUP_SEMANTICS, nullptr))) {
  if (const DWORD error = ::GetLastError(); !root_) fail_with_file(root.string(), error);
  if ((facts_of(root_, root.string()).dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0)
    fail_with_file(root.string(), ERROR_DIRECTORY);
}

ConfinedFolder ConfinedFolder::make(const std::filesystem::path& root) {
  const std::filesystem::path whole = full_path(root);
  if (::GetFileAttributesW(whole.c_str()) == INVALID_FILE_ATTRIBUTES && whole.has_relative_path()) {
    make(whole.parent_path());
    SECURITY_ATTRIBUTES attributes = private_attributes();
    const bool is_made = ::CreateDirectoryW(whole.c_str(), &attributes);
    if (const DWORD error = ::GetLastError(); !is_made && error != ERROR_ALREADY_EXISTS)
      fail_with_file(whole.string(), error);
  }
  return ConfinedFolder(root);
}

void ConfinedFolder::lock() const { take_lock(root_, lock_, 0); }

bool ConfinedFolder::try_lock() const { return take_lock(root_, lock_, LOCKFILE_FAIL_IMMEDIATELY); }

Descriptor ConfinedFolder::open_folder(const Path& path, std::size_t steps, unsigned mode) const {
  Opening how = kAsFolder;
  if (mode != 0) how.disposition = FILE_OPEN_IF;
  if (mode == kPrivateFolder) how.rights = private_rights();
  Descriptor folder = reopen_folder(root_);
  for (std::size_t i = 0; i < steps; ++i) folder = open_entry(folder, path[i], how);
  return folder;
}

std::string ConfinedFolder::read(const Path& file, std::size_t max_bytes) const {
  const Descriptor parent = open_parent(file);
  const Descriptor opened = open_regular_file(parent, file.back(), FILE_READ_DATA);
  LARGE_INTEGER size{};
  if (!::GetFileSizeEx(handle_of(opened), &size)) fail_with_file(file.back());
  if (std::cmp_greater(size.QuadPart, max_bytes)) {
    throw FileError(Kind::too_large, fmt::format("{} is over the limit of {} bytes", file.back(), max_bytes));
  }
  std::string bytes(static_cast<std::size_t>(size.QuadPart), '\0');
  DWORD count = 0;
  if (!::ReadFile(handle_of(opened), bytes.data(), bytes.size(), &count, nullptr)) fail_with_file(file.back());
  bytes.resize(count);
  return bytes;
}

void ConfinedFolder::write(const Path& file, std::string_view bytes) const {
  const Descriptor parent = open_parent(file, kPrivateFolder);
  file_to_replace(parent, file.back());
  Draft(parent, file.back(), bytes, private_rights()).take_its_name(/*may_replace=*/true);
}

void ConfinedFolder::save_for_user(const Path& file, std::string_view bytes) const {
  const Descriptor parent = open_parent(file, kUsersFolder);
  std::vector<std::byte> rights = rights_to_keep(parent, file.back());
  Draft(parent, file.back(), bytes, rights.empty() ? nullptr : rights.data()).take_its_name(/*may_replace=*/true);
}

bool ConfinedFolder::create(const Path& file, std::string_view bytes) const {
  const Descriptor parent = open_parent(file, kPrivateFolder);
  return Draft(parent, file.back(), bytes, private_rights()).take_its_name(/*may_replace=*/false);
}

std::vector<ConfinedFolder::Entry> ConfinedFolder::list(const Path& folder) const {
  std::vector<Entry> entries;
  for (FolderEntry& entry : entries_of_folder(open_folder(folder, folder.size()))) {
    if (entry.name.starts_with(kDraftPrefix) || entry.type == FolderEntry::Type::link) continue;
    const bool is_folder = entry.type == FolderEntry::Type::folder;
    entries.push_back({std::move(entry.name), is_folder, is_folder ? 0 : entry.size});
  }
  return entries;
}

void ConfinedFolder::remove(const Path& path) const {
  const Descriptor parent = open_parent(path);
  // That refuses a link.
  open_entry(parent, path.back(), {.access = 0});
  remove_entry(parent, path.back());
}

void ConfinedFolder::remove_drafts() const { remove_drafts_in(reopen_folder(root_), 0); }

std::vector<std::string> ConfinedFolder::names(const Path& folder) const {
  std::vector<std::string> all;
  for (FolderEntry& entry : entries_of_folder(open_folder(folder, folder.size()))) {
    if (!entry.name.starts_with(kDraftPrefix)) all.push_back(std::move(entry.name));
  }
  return all;
}

std::string ConfinedFolder::stamp(const Path& folder) const {
  const BY_HANDLE_FILE_INFORMATION facts = facts_of(open_folder(folder, folder.size()), ".");
  return fmt::format("{}.{} {}.{}", facts.nFileIndexHigh, facts.nFileIndexLow, facts.ftLastWriteTime.dwHighDateTime,
                     facts.ftLastWriteTime.dwLowDateTime);
}

}  // namespace plugboard::process
