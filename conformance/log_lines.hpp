#pragma once

#include <span>
#include <string>
#include <vector>

#include "plugboard/process/log_ring.hpp"

// What a program's stderr says about a failure.
namespace plugboard::conformance {

using LogLines = std::vector<std::string>;

// The last lines, printable. Of a long traceback its start and its end.
LogLines relevant_lines(const process::LogRing& log);
// From where the last traceback of Python, JavaScript, Java, .NET, Go or Rust starts. Empty if there is none.
std::span<const std::string> traceback_in(const LogLines& lines);
// The error of a traceback, or else the last few lines.
std::string final_output_in(const LogLines& lines);
// The one line that tells most. Empty if there is none.
std::string headline_of(const LogLines& lines);
// "; its stderr says: " and that line. Empty if there is none.
std::string quote_headline(const LogLines& lines);

}  // namespace plugboard::conformance
