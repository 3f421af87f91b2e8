#include "plugboard/process/windows/win32.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>

namespace plugboard::process {

HANDLE handle_of(int fd) {
  constexpr std::array kStreams{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  // As a handle, -1 would be this process.
  if (fd < 0) return nullptr;
  return std::cmp_less(fd, kStreams.size()) ? ::GetStdHandle(kStreams[fd]) : ::LongToHandle(fd);
}

Descriptor own_handle(HANDLE handle) { return handle ? Descriptor(::HandleToLong(handle)) : Descriptor(); }

Descriptor duplicate_handle(HANDLE handle, bool is_inheritable) {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), handle, ::GetCurrentProcess(), &copy, 0, is_inheritable,
                    DUPLICATE_SAME_ACCESS);
  return own_handle(copy);
}

bool is_overlapped(HANDLE handle) {
  IO_STATUS_BLOCK outcome{};
  ULONG mode = 0;
  return NT_SUCCESS(::NtQueryInformationFile(handle, &outcome, &mode, sizeof mode, FileModeInformation)) &&
         (mode & (FILE_SYNCHRONOUS_IO_ALERT | FILE_SYNCHRONOUS_IO_NONALERT)) == 0;
}

bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return ::GetFileType(handle) == FILE_TYPE_CHAR && ::GetConsoleMode(handle, &mode);
}

std::string describe_error(DWORD error) {
  std::array<wchar_t, 512> text{};
  constexpr DWORD kOneLine = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  ::FormatMessageW(kOneLine, nullptr, error, 0, text.data(), text.size(), nullptr);
  std::string message = narrow(text.data());
  message.erase(message.find_last_not_of(". \r\n") + 1);
  return message.empty() ? fmt::format("Windows error {}", error) : message;
}

void set_errno_from(DWORD error) {
  const std::error_condition condition = std::system_category().default_error_condition(static_cast<int>(error));
  errno = condition.category() == std::generic_category() ? condition.value() : EIO;
  // That is how a write hears that the reader has gone.
  if (error == ERROR_NO_DATA) errno = EPIPE;
}

void throw_error(const std::string& what, DWORD error) {
  set_errno_from(error);
  throw std::system_error(errno, std::generic_category(), what);
}

std::filesystem::path full_path(const std::filesystem::path& path) {
  std::wstring full(::GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(::GetFullPathNameW(path.c_str(), full.size(), full.data(), nullptr));
  return full;
}

}  // namespace plugboard::process
