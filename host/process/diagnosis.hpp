#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/process/launcher.hpp"

// Why a program did not start, in words for the person who can mend it.
namespace plugboard::process {

// These four give what follows `cannot start "NAME": `. `cwd` is absolute.
// For a bare name that is not on PATH.
std::string explain_missing_program(const Command& command, const std::filesystem::path& cwd);
std::string explain_missing_file(const std::filesystem::path& file, const std::filesystem::path& cwd);
std::string explain_missing_folder(const std::filesystem::path& cwd);
// For a command such as `node dist/index.js`, whose interpreter would start and only then fail.
std::optional<std::string> find_unbuilt_script(const Command& command, const std::filesystem::path& cwd);

// Whether a path, from its project's root, is in a folder that a build makes, such as dist.
bool is_build_output(const std::filesystem::path& relative);

// The last line of `output`, if it has no line end and reads as a question to a person.
std::optional<std::string_view> unfinished_question(std::string_view output);

}  // namespace plugboard::process
