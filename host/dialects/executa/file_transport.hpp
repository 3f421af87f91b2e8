#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/rpc/result.hpp"

namespace plugboard::dialects::executa {

// A larger response should go by file.
inline constexpr std::size_t kSoftResponseBytes = 512 * 1024;
inline constexpr std::size_t kMaxResponseFileBytes = 64 * 1024 * 1024;

// A response that says where the real one is.
struct FilePointer {
  std::string peer;
  std::string method;
  std::string request_id;
  std::filesystem::path plugin_cwd;
  std::string file;  // As the plugin gave it.
};

// Reads the file, and deletes it. The path is the plugin's choice, so nothing is deleted but a regular file within the
// size limit, inside one of the `allowed` folders, that holds the response to this very request. It may block.
Result<Reply> collect(const FilePointer& pointer, const std::vector<std::filesystem::path>& allowed);
Failure refusal_of_file(const FilePointer& pointer, std::string_view why);

}  // namespace plugboard::dialects::executa
