#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "plugboard/dialects/manifest.hpp"

// The variables in the configuration files of MCP clients.
namespace plugboard::dialects::mcp {

// A value that only the user can give has not been given. Its server is dormant.
struct MissingInput {
  std::string reason;
};

// The value that a client would ask its user for, from the variable PLUGBOARD_INPUT_NAME or else `fallback`.
// Throws MissingInput.
std::string input_named(const std::string& name, const std::optional<std::string>& fallback);

struct Variables {
  enum class Spelling {
    none,             // Codex
    braces,           // ${V}, ${V:-default}, ${env:V}, ${input:ID} and the editors' own
    braces_and_bare,  // Gemini CLI, which also has $V
    open_code         // {env:V} and {file:PATH}
  };
  Spelling spelling;
  std::filesystem::path workspace;
  std::filesystem::path file_folder = {};
  std::map<std::string, std::string> input_defaults = {};
  std::map<std::string, std::string> own = {};  // They come before the environment's.

  // Throws MissingInput, and ConfigError.
  [[nodiscard]] std::string expand(const Config& value) const;

 private:
  [[nodiscard]] std::optional<std::string> value_of(const std::string& reference) const;
  [[nodiscard]] std::string expand_for_open_code(std::string_view text) const;
};

}  // namespace plugboard::dialects::mcp
