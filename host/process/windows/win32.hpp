#pragma once

#include <filesystem>
#include <string>

#include <boost/nowide/convert.hpp>
#include <windows.h>
#include <winternl.h>

#include "plugboard/process/descriptor.hpp"

// Between our types and those of Windows.
namespace plugboard::process {

using boost::nowide::narrow;
using boost::nowide::widen;

inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// A Descriptor holds a handle, of which only 32 bits count. No handle is 0, 1 or 2, so those are the standard streams.
HANDLE handle_of(int fd);
inline HANDLE handle_of(const Descriptor& descriptor) { return handle_of(descriptor.get()); }
// Empty for either of the values that mean a failure.
Descriptor own_handle(HANDLE handle);
Descriptor duplicate_handle(HANDLE handle, bool is_inheritable = false);

// Whether its reads and writes can go on in the background. Those of an inherited stream seldom can.
bool is_overlapped(HANDLE handle);
bool is_console(HANDLE handle);

// In the system's words, without their full stop.
std::string describe_error(DWORD error = ::GetLastError());
// For the functions whose callers read errno.
void set_errno_from(DWORD error = ::GetLastError());
[[noreturn]] void throw_error(const std::string& what, DWORD error = ::GetLastError());

// Loads that library of Windows. Null if it has no such function.
template <typename Function>
Function* function_in(const wchar_t* library, const char* name) {
  const FARPROC found = ::GetProcAddress(::LoadLibraryExW(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32), name);
  return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(found));
}

// Absolute, and as the system reads it, which drops the dots and spaces at the end of a name.
std::filesystem::path full_path(const std::filesystem::path& path);

}  // namespace plugboard::process
