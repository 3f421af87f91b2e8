#pragma once

#include <string>
#include <string_view>

#include "plugboard/process/windows/win32.hpp"

extern "C" ULONG NTAPI RtlIsDosDeviceName_U(PCWSTR name);

// What the name of a file cannot be. Nor may it end in a dot or a space.
namespace plugboard::process {

inline bool is_reserved_in_names(char character) {
  return static_cast<unsigned char>(character) < ' ' ||
         std::string_view(R"(<>:"/\|?*)").find(character) != std::string_view::npos;
}

// Such as NUL or com1.txt.
inline bool is_device_name(const std::string& name) { return ::RtlIsDosDeviceName_U(widen(name).c_str()) != 0; }

}  // namespace plugboard::process
