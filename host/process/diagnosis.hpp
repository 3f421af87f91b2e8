#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/process/launcher.hpp"

// Why a program did not start, in words for the person who can mend it.
namespace plugboard::process {

// These three give what follows `cannot start "NAME": `. `cwd` is absolute.
// For a bare name that is not on PATH.
std::string explain_missing_program(const Command& command, const std::filesystem::path& cwd);
// For the errno of a failed exec.
std::string explain_exec_error(int error, const std::filesystem::path& program, const std::filesystem::path& cwd);
// What an exec would not show, since `env` or an interpreter starts and only then fails.
std::optional<std::string> find_script_fault(const Command& command, const std::filesystem::path& program,
                                             const std::filesystem::path& cwd);

// Whether a path, from its project's root, is in a folder that a build makes, such as dist.
bool is_build_output(const std::filesystem::path& relative);

// The last line of `output`, if it has no line end and reads as a question to a person.
std::optional<std::string_view> unfinished_question(std::string_view output);

}  // namespace plugboard::process
