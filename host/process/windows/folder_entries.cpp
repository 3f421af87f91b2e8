#include "plugboard/process/windows/folder_entries.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include <fmt/core.h>

#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/event_loop.hpp"
#include "plugboard/process/windows/file_names.hpp"

namespace plugboard::process {
namespace {

using Kind = FileError::Kind;

void require_plain_name(const std::string& name) {
  if (name.empty() || std::ranges::any_of(name, is_reserved_in_names) || name.ends_with('.') || name.ends_with(' ') ||
      is_device_name(name)) {
    throw FileError(Kind::wrong_type, name + " cannot be the name of a file on Windows");
  }
}

// With no name it opens the same thing anew.
Descriptor open_relative(const Descriptor& start, const std::string& name, const Opening& how) {
  constexpr std::size_t kLongestName = 255;
  std::wstring wide = widen(name);
  if (wide.size() > kLongestName) fail_with_file(name, ERROR_FILENAME_EXCED_RANGE);
  const auto bytes = static_cast<USHORT>(wide.size() * sizeof(wchar_t));
  UNICODE_STRING counted{bytes, bytes, wide.data()};
  OBJECT_ATTRIBUTES object{.Length = sizeof object,
                           .RootDirectory = handle_of(start),
                           .ObjectName = &counted,
                           .Attributes = OBJ_CASE_INSENSITIVE,
                           .SecurityDescriptor = how.rights};
  HANDLE opened = nullptr;
  IO_STATUS_BLOCK outcome{};
  const NTSTATUS status = ::NtCreateFile(&opened, how.access | SYNCHRONIZE | FILE_READ_ATTRIBUTES, &object, &outcome,
                                         nullptr, FILE_ATTRIBUTE_NORMAL, how.sharing, how.disposition,
                                         how.options | FILE_SYNCHRONOUS_IO_NONALERT, nullptr, 0);
  if (!NT_SUCCESS(status)) fail_with_file(name, ::RtlNtStatusToDosError(status));
  return own_handle(opened);
}

Descriptor open_without_following(const Descriptor& folder, const std::string& name, Opening how) {
  how.options |= FILE_OPEN_REPARSE_POINT;
  return open_relative(folder, name, how);
}

// Others have a tag too, such as the files that OneDrive fetches on demand.
bool is_link(DWORD attributes, DWORD tag) {
  return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(tag);
}

FILE_ATTRIBUTE_TAG_INFO tag_of(const Descriptor& opened, const std::string& name) {
  FILE_ATTRIBUTE_TAG_INFO tag{.FileAttributes = facts_of(opened, name).dwFileAttributes};
  if ((tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
      !::GetFileInformationByHandleEx(handle_of(opened), FileAttributeTagInfo, &tag, sizeof tag)) {
    fail_with_file(name);
  }
  return tag;
}

FolderEntry entry_from(const FILE_ID_BOTH_DIR_INFO& listed) {
  FolderEntry entry{.name = narrow(listed.FileName, listed.FileNameLength / sizeof(wchar_t)),
                    .size = static_cast<std::uint64_t>(listed.EndOfFile.QuadPart)};
  if (listed.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) entry.type = FolderEntry::Type::folder;
  // For a reparse point, that member has the tag.
  if (is_link(listed.FileAttributes, listed.EaSize)) entry.type = FolderEntry::Type::link;
  return entry;
}

DWORD try_to_rename(const Descriptor& opened, const Descriptor& folder, const std::wstring& name, bool may_replace) {
  const std::size_t name_bytes = name.size() * sizeof(wchar_t);
  std::vector<std::byte> request(sizeof(FILE_RENAME_INFORMATION) + name_bytes);
  auto& rename = *reinterpret_cast<FILE_RENAME_INFORMATION*>(request.data());
  rename.ReplaceIfExists = may_replace;
  rename.RootDirectory = handle_of(folder);
  rename.FileNameLength = name_bytes;
  std::memcpy(request.data() + offsetof(FILE_RENAME_INFORMATION, FileName), name.data(), name_bytes);
  IO_STATUS_BLOCK outcome{};
  return ::RtlNtStatusToDosError(
      ::NtSetInformationFile(handle_of(opened), &outcome, request.data(), request.size(), FileRenameInformation));
}

}  // namespace

void fail_with_file(const std::string& name, DWORD error) {
  if (error == ERROR_DIRECTORY) throw FileError(Kind::wrong_type, name + " is a link, or not a folder");
  const bool is_missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
  throw FileError(is_missing ? Kind::not_found : Kind::io, name + ": " + describe_error(error));
}

BY_HANDLE_FILE_INFORMATION facts_of(const Descriptor& opened, const std::string& name) {
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!::GetFileInformationByHandle(handle_of(opened), &facts)) fail_with_file(name);
  return facts;
}

Descriptor open_entry(const Descriptor& folder, const std::string& name, const Opening& how) {
  require_plain_name(name);
  Descriptor opened = open_without_following(folder, name, how);
  const FILE_ATTRIBUTE_TAG_INFO tag = tag_of(opened, name);
  if (is_link(tag.FileAttributes, tag.ReparseTag)) fail_with_file(name, ERROR_DIRECTORY);
  const bool is_placeholder = tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT;
  return is_placeholder ? open_relative(opened, "", {.access = how.access, .options = how.options}) : std::move(opened);
}

Descriptor reopen_folder(const Descriptor& folder) { return open_relative(folder, "", kAsFolder); }

std::vector<FolderEntry> entries_of_folder(const Descriptor& folder) {
  std::vector<FolderEntry> entries;
  std::vector<std::byte> batch(64 * 1024);
  for (auto kind = FileIdBothDirectoryRestartInfo;
       ::GetFileInformationByHandleEx(handle_of(folder), kind, batch.data(), batch.size());
       kind = FileIdBothDirectoryInfo) {
    for (std::size_t offset = 0; offset < batch.size();) {
      const auto& listed = *reinterpret_cast<const FILE_ID_BOTH_DIR_INFO*>(&batch[offset]);
      FolderEntry entry = entry_from(listed);
      if (entry.name != "." && entry.name != "..") entries.push_back(std::move(entry));
      offset = listed.NextEntryOffset == 0 ? batch.size() : offset + listed.NextEntryOffset;
    }
  }
  if (const DWORD error = ::GetLastError(); error != ERROR_NO_MORE_FILES) fail_with_file(".", error);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

bool mark_for_removal(const Descriptor& opened) {
  // As unlink does it: the name is free at once, though the file is read-only or a virus scanner has it open.
  constexpr auto kDispositionWithFlags = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);  // MinGW's headers lack these.
  DWORD at_once = 0x01 | 0x02 | 0x10;  // Delete, with POSIX semantics, and ignoring the read-only attribute.
  if (::SetFileInformationByHandle(handle_of(opened), kDispositionWithFlags, &at_once, sizeof at_once)) return true;
  // FAT has only this.
  FILE_DISPOSITION_INFO removal{TRUE};
  return ::SetFileInformationByHandle(handle_of(opened), FileDispositionInfo, &removal, sizeof removal);
}

void remove_entry(const Descriptor& folder, const std::string& name, int depth) {
  const Descriptor opened = open_without_following(folder, name, {.access = DELETE | FILE_LIST_DIRECTORY});
  const FILE_ATTRIBUTE_TAG_INFO tag = tag_of(opened, name);
  if ((tag.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 && !is_link(tag.FileAttributes, tag.ReparseTag)) {
    if (depth == kMaxFolderDepth)
      throw FileError(Kind::io, fmt::format("folders nest deeper than {}", kMaxFolderDepth));
    for (const FolderEntry& inner : entries_of_folder(opened)) remove_entry(opened, inner.name, depth + 1);
  }
  if (!mark_for_removal(opened)) fail_with_file(name);
}

bool rename_entry(const Descriptor& opened, const Descriptor& folder, const std::string& name, bool may_replace) {
  // A file cannot be replaced while anyone has it open, as a reader or a virus scanner has for a moment.
  constexpr auto kPatience = std::chrono::seconds(2);
  require_plain_name(name);
  for (const auto start = Clock::now();; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const DWORD error = try_to_rename(opened, folder, widen(name), may_replace);
    if (error == ERROR_SUCCESS) return true;
    if (error == ERROR_ALREADY_EXISTS && !may_replace) return false;
    if (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION) fail_with_file(name, error);
    if (Clock::now() - start > kPatience)
      throw FileError(Kind::io, name + " is open in another program, or may not be replaced");
  }
}

}  // namespace plugboard::process
