#pragma once

#include <functional>
#include <string_view>

#include "plugboard/runtime/options.hpp"

namespace plugboard::cli {

// Writes to stderr what is at `level` or above.
std::function<void(runtime::LogLevel, std::string_view)> make_log(runtime::LogLevel level);

// Prints "plugboard: MESSAGE" on stderr, and returns `status`.
int complain(std::string_view message, int status);

}  // namespace plugboard::cli
