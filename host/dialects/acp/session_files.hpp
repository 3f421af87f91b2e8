#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/wire/json_view.hpp"

// `fs/*`, confined to a session's folders. Each function may block, and throws RequestError.
namespace plugboard::dialects::acp {

// Absolute. The first is the session's `cwd`.
using Folders = std::vector<std::filesystem::path>;

// These two take the params of a request, and give its result.
std::string read_text_file(const Folders& folders, wire::JsonView params);
std::string write_text_file(const Folders& folders, wire::JsonView params);
// The folder that a `cwd` names, with its links followed.
std::filesystem::path folder_within(const Folders& folders, wire::JsonView cwd);

}  // namespace plugboard::dialects::acp
