#include "plugboard/process/windows/blocking_io.hpp"

#include <algorithm>
#include <optional>

#include <boost/algorithm/string/erase.hpp>

namespace plugboard::process {
namespace {

constexpr std::size_t kMostBytesAtOnce = 1024 * 1024;

// Runs ReadFile or WriteFile to its end. A pipe may be overlapped, and a file must keep its own position.
template <typename Transfer, typename Bytes>
std::optional<std::size_t> transfer(Transfer function, HANDLE handle, Bytes* bytes, std::size_t size) {
  const auto wanted = static_cast<DWORD>(std::min(size, kMostBytesAtOnce));
  DWORD count = 0;
  if (::GetFileType(handle) != FILE_TYPE_PIPE)
    return function(handle, bytes, wanted, &count, nullptr) ? std::optional(count) : std::nullopt;

  const Descriptor event = own_handle(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
  if (!event) return std::nullopt;
  OVERLAPPED request{};
  // The lowest bit keeps its end from any event loop that the pipe belongs to.
  request.hEvent = ::LongToHandle(event.get() | 1);
  if (function(handle, bytes, wanted, &count, &request)) return count;
  const bool is_done = ::GetLastError() == ERROR_IO_PENDING && ::GetOverlappedResult(handle, &request, &count, TRUE);
  return is_done ? std::optional(count) : std::nullopt;
}

std::string read_console(HANDLE console, std::size_t most_bytes) {
  constexpr std::size_t kMostBytesOfUnit = 3;
  constexpr std::size_t kLongestLine = 8192;
  constexpr wchar_t kControlZ = 26;
  std::wstring typed(std::clamp<std::size_t>(most_bytes / kMostBytesOfUnit, 1, kLongestLine), L'\0');
  DWORD count = 0;
  // Ctrl-C ends a read with nothing, and is no end of input.
  while (count == 0) {
    if (!::ReadConsoleW(console, typed.data(), typed.size(), &count, nullptr)) return "";
  }
  typed.resize(count);
  if (typed.starts_with(kControlZ)) return "";
  if (typed != L"\r") boost::erase_all(typed, L"\r");
  return narrow(typed);
}

bool write_console(HANDLE console, std::string_view bytes) {
  const std::wstring text = widen(bytes.data(), bytes.size());
  for (std::wstring_view rest = text; !rest.empty();) {
    DWORD count = 0;
    if (!::WriteConsoleW(console, rest.data(), rest.size(), &count, nullptr)) return false;
    rest.remove_prefix(count);
  }
  return true;
}

}  // namespace

std::string read_blocking(HANDLE handle, std::size_t most_bytes) {
  if (is_console(handle)) return read_console(handle, most_bytes);
  std::string bytes(most_bytes, '\0');
  std::optional<std::size_t> count;
  // From a pipe, no bytes mean that someone has written none.
  do {
    count = transfer(::ReadFile, handle, bytes.data(), bytes.size());
  } while (count == 0U && ::GetFileType(handle) == FILE_TYPE_PIPE);
  bytes.resize(count.value_or(0));
  return bytes;
}

bool write_blocking(HANDLE handle, std::string_view bytes) {
  if (is_console(handle)) return write_console(handle, bytes);
  while (!bytes.empty()) {
    const auto count = transfer(::WriteFile, handle, bytes.data(), bytes.size());
    if (!count) return false;
    bytes.remove_prefix(*count);
  }
  return true;
}

}  // namespace plugboard::process
