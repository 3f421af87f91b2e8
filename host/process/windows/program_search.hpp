#pragma once

#include <filesystem>

#include "plugboard/process/launcher.hpp"

namespace plugboard::process {

// The file that the command's first word names, with an extension of PATHEXT if it needs one. A word with a folder in
// it gives a path even if nothing is there. A bare name gives none then.
std::filesystem::path find_program(const Command& command, const std::filesystem::path& cwd);

bool is_batch_file(const std::filesystem::path& file);

}  // namespace plugboard::process
