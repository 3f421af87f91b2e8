#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "plugboard/process/output.hpp"

namespace plugboard::process {

// On Windows, CLI11 would take a word such as /plan for an option. Call this before adding subcommands.
inline void read_only_dashes_as_options(CLI::App& app) { app.allow_windows_style_options(false); }

// The end of a --help. The empty lines keep the examples apart in the manual page that is made from it.
inline std::string examples(const std::vector<std::string>& commands) {
  std::string text = "Examples:";
  for (const std::string& command : commands) text += "\n  " + command + "\n";
  return text;
}

// Prints the help, the version or the mistake that has ended the reading of a command line. Gives the exit status.
inline int print_usage(const CLI::App& app, const CLI::ParseError& reason) {
  constexpr int kCouldNotRun = 2;
  std::ostringstream wanted;
  std::ostringstream complaint;
  const bool was_asked_for = app.exit(reason, wanted, complaint) == 0;
  print_aside(complaint.str());
  try {
    print(wanted.str());
  } catch (const OutputError& error) {
    print_aside(app.get_name() + ": " + error.what() + '\n');
    return kCouldNotRun;
  }
  return was_asked_for ? 0 : kCouldNotRun;
}

}  // namespace plugboard::process
