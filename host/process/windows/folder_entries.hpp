#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/process/windows/win32.hpp"

// What is in an open folder. Only the system's native calls can open a name from a folder's handle, with no path that
// someone might swap meanwhile. Every function throws FileError.
namespace plugboard::process {

[[noreturn]] void fail_with_file(const std::string& name, DWORD error = ::GetLastError());

struct Opening {
  ACCESS_MASK access;
  ULONG disposition = FILE_OPEN;
  ULONG options = 0;
  PSECURITY_DESCRIPTOR rights = nullptr;  // For a new one. With none it inherits its folder's.
  ULONG sharing = kShareAll;
};

// Refuses a link or a junction, and a name that Windows would take for a path, a stream or a device.
Descriptor open_entry(const Descriptor& folder, const std::string& name, const Opening& how);
// With a place in the list of entries that is its own.
Descriptor reopen_folder(const Descriptor& folder);

struct FolderEntry {
  enum class Type { file, folder, link };

  std::string name;
  Type type = Type::file;
  std::uint64_t size = 0;
};

// Sorted by name.
std::vector<FolderEntry> entries_of_folder(const Descriptor& folder);
BY_HANDLE_FILE_INFORMATION facts_of(const Descriptor& opened, const std::string& name);
// With all that is in it. A link goes, and what it leads to stays.
void remove_entry(const Descriptor& folder, const std::string& name, int depth = 0);
// It needs to be open with DELETE access, and goes when it is closed.
bool mark_for_removal(const Descriptor& opened);
// The same access is needed. False if the name is taken and must not be replaced.
bool rename_entry(const Descriptor& opened, const Descriptor& folder, const std::string& name, bool may_replace);

inline constexpr int kMaxFolderDepth = 256;
inline constexpr Opening kAsFolder{.access = FILE_LIST_DIRECTORY | FILE_TRAVERSE, .options = FILE_DIRECTORY_FILE};

}  // namespace plugboard::process
