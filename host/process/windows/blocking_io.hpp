#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "plugboard/process/windows/win32.hpp"

// For a handle of any kind. A console's text is UTF-8 on this side, whatever its code page.
namespace plugboard::process {

// Waits for at least one byte. Empty at the end of the stream, and if the read is cancelled.
std::string read_blocking(HANDLE handle, std::size_t most_bytes);
// On failure, GetLastError says why.
bool write_blocking(HANDLE handle, std::string_view bytes);

}  // namespace plugboard::process
