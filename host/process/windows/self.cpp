#include "plugboard/process/self.hpp"

#include <cstdio>
#include <cstdlib>

#include "plugboard/process/environment.hpp"
#include "plugboard/process/system_name.hpp"
#include "plugboard/process/windows/standard_streams.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {
namespace {

std::filesystem::path own_file() {
  constexpr std::size_t kLongestPath = 32'768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(::GetModuleFileNameW(nullptr, path.data(), path.size()));
  return path;
}

}  // namespace

void prepare_for_children() {
  // Children inherit this. Without it, a missing DLL opens a dialog, and the start hangs.
  ::SetErrorMode(::GetErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  for (const auto stream : {StandardStream::input, StandardStream::output, StandardStream::error}) {
    if (::GetFileType(handle_of(stream)) == FILE_TYPE_UNKNOWN) replace_stream(stream, open_null_device());
  }
}

// A process may have millions of handles.
void raise_descriptor_limit() {}
void restore_descriptor_limit() {}

std::string_view system_name() { return "win32"; }

int own_pid() { return static_cast<int>(::GetCurrentProcessId()); }

std::filesystem::path own_folder() { return own_file().parent_path(); }

Descriptor duplicate(StandardStream stream) { return duplicate_handle(handle_of(stream)); }

ProtocolStreams take_protocol_streams() {
  prepare_for_children();
  ProtocolStreams streams{duplicate(StandardStream::input), duplicate(StandardStream::output)};
  replace_stream(StandardStream::input, open_null_device());
  replace_stream(StandardStream::output, duplicate(StandardStream::error));
  return streams;
}

void give_back(const ProtocolStreams& streams) {
  std::fflush(stdout);
  replace_stream(StandardStream::input, duplicate_handle(handle_of(streams.input)));
  replace_stream(StandardStream::output, duplicate_handle(handle_of(streams.output)));
}

std::vector<std::string> own_command() {
  std::vector<std::string> words(__argv, __argv + __argc);
  words.at(0) = own_file().string();
  return words;
}

bool is_terminal(StandardStream stream) { return is_console(handle_of(stream)); }

std::size_t terminal_columns(StandardStream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!::GetConsoleScreenBufferInfo(handle_of(stream), &screen)) return 80;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// A console takes colours only once it has been asked to.
bool wants_colour(StandardStream stream) {
  DWORD mode = 0;
  return !variable("NO_COLOR") && variable("TERM") != "dumb" && ::GetConsoleMode(handle_of(stream), &mode) &&
         ::SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace plugboard::process
