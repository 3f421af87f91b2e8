#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "plugboard/process/launcher.hpp"

// The causes that belong to exec and to #! lines. See diagnosis.hpp.
namespace plugboard::process {

// For the errno of a failed exec.
std::string explain_exec_error(int error, const std::filesystem::path& program, const std::filesystem::path& cwd);
// What an exec would not show, since `env` or an interpreter starts and only then fails.
std::optional<std::string> find_script_fault(const Command& command, const std::filesystem::path& program,
                                             const std::filesystem::path& cwd);

}  // namespace plugboard::process
