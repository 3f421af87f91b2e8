#include "plugboard/process/windows/standard_streams.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <io.h>

#include "plugboard/process/blocking_stdio.hpp"
#include "plugboard/process/windows/blocking_io.hpp"

namespace plugboard::process {
namespace {

// True if a read would not block, or if that cannot be told.
bool can_read(HANDLE input) {
  if (is_console(input)) return ::WaitForSingleObject(input, 0) == WAIT_OBJECT_0;
  DWORD available = 0;
  return !::PeekNamedPipe(input, nullptr, 0, nullptr, &available, nullptr) || available > 0;
}

}  // namespace

Descriptor open_null_device() {
  return own_handle(::CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                  OPEN_EXISTING, 0, nullptr));
}

void replace_stream(StandardStream stream, Descriptor replacement) {
  constexpr std::array kNames{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  const int number = static_cast<int>(stream);
  const int opened = ::_open_osfhandle(replacement.release(), _O_BINARY);
  if (opened != number) {
    ::_dup2(opened, number);
    ::_close(opened);
  }
  ::SetStdHandle(kNames[number], ::LongToHandle(static_cast<long>(::_get_osfhandle(number))));
}

std::optional<std::size_t> read_stdin(std::span<char> buffer, std::optional<Duration> limit) {
  const HANDLE input = handle_of(StandardStream::input);
  // A pipe that blocks cannot be waited for.
  for (const auto start = Clock::now(); limit && !can_read(input); ::Sleep(1)) {
    if (Clock::now() - start >= *limit) return 0;
  }
  const std::string bytes = read_blocking(input, buffer.size());
  if (bytes.empty()) return std::nullopt;
  return bytes.copy(buffer.data(), buffer.size());
}

void wait_until_stdout_is_read() {
  const HANDLE output = handle_of(StandardStream::output);
  if (::GetFileType(output) == FILE_TYPE_PIPE) ::FlushFileBuffers(output);
}

void close_stream(StandardStream stream) { replace_stream(stream, open_null_device()); }

}  // namespace plugboard::process
