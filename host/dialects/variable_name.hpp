#pragma once

#include <string_view>

namespace plugboard::dialects {

// Whether a process's environment can hold a variable of this name.
inline bool is_variable_name(std::string_view name) {
  return !name.empty() && name.find('=') == std::string_view::npos && name.find('\0') == std::string_view::npos;
}

}  // namespace plugboard::dialects
