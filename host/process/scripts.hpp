#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Small programs that the checker writes for the program under test to start. On POSIX they are shell scripts. On
// Windows few programs can start a batch file, so each is a copy of the mock that runs the script beside it.
namespace plugboard::process {

// The script that becomes `command`. With `notes`, it first adds the arguments that it was given to that file.
std::string script_for(const std::vector<std::string>& command, const std::filesystem::path& notes = {});
// The script that runs the one which its last argument names, as an interpreter would.
std::string script_of_interpreter();

// Gives the program's path, which on Windows is `file` with .exe. Throws std::system_error.
std::filesystem::path write_program(const std::filesystem::path& file, const std::string& script);
// They start it even from a file system that lets nothing be executed, where that is possible.
std::vector<std::string> words_to_start(const std::filesystem::path& program);

// Commands that every system of this kind has.
std::vector<std::string> command_to_sleep(int seconds);
std::vector<std::string> command_to_print(const std::filesystem::path& file);

}  // namespace plugboard::process
