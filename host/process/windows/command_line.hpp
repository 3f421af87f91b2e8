#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "plugboard/process/environment.hpp"

// Windows gives a program one line, which that splits into arguments itself.
namespace plugboard::process {

// Says which argument cannot be passed, and why. It never quotes one, since that may be a secret.
class UnsafeArgument : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CommandLine {
  std::filesystem::path program;  // For a batch file, this is cmd.exe.
  std::string line;
};

// The line from which `program` gets each of argv after the first as one argument. Throws UnsafeArgument.
CommandLine make_command_line(const std::filesystem::path& program, const std::vector<std::string>& argv,
                              const Environment& environment);

// In double quotes, as the C runtime reads them.
std::string in_quotes(const std::string& argument);
std::filesystem::path path_of_cmd();

}  // namespace plugboard::process
