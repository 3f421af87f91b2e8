#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "plugboard/process/self.hpp"

namespace plugboard::process {

// The name by which a command's word is known on any system: "npx" for /usr/bin/npx, and on Windows for NPX.CMD too.
std::string program_name(std::string_view word);
// The other way round, which on Windows adds .exe.
std::string file_of_program(const std::string& name);
// What starts Python 3 wherever that is installed in the usual way.
std::string name_of_python();

// One of Plugboard's programs, which stand side by side.
inline std::filesystem::path own_program(const std::string& name) { return own_folder() / file_of_program(name); }

}  // namespace plugboard::process
