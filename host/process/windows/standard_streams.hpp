#pragma once

#include "plugboard/process/self.hpp"
#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

inline HANDLE handle_of(StandardStream stream) { return handle_of(static_cast<int>(stream)); }
Descriptor open_null_device();
// For the system and for the C runtime alike, which gets it in binary mode. It closes what the stream was.
void replace_stream(StandardStream stream, Descriptor replacement);

}  // namespace plugboard::process
