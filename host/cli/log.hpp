#pragma once

#include <string_view>

#include "plugboard/runtime/options.hpp"

namespace plugboard::cli {

enum class LogFormat { text, json };

struct LogOptions {
  runtime::LogLevel level = runtime::LogLevel::info;
  LogFormat format = LogFormat::text;
};

// Writes a line to stderr for each entry at that level or above, and never waits for that.
runtime::Log make_log(LogOptions options);

// Prints "plugboard: MESSAGE" on stderr, and returns `status`.
int complain(std::string_view message, int status);

}  // namespace plugboard::cli
