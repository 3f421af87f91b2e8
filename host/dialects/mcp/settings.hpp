#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/manifest.hpp"

namespace plugboard::dialects::mcp {

// A manifest's `settings`.
struct Settings {
  std::string revision = {};  // If given, the era is not looked for.
  Duration probe_timeout = std::chrono::seconds(2);
  std::optional<std::vector<std::string>> enabled_tools = {};
  std::vector<std::string> disabled_tools = {};

  [[nodiscard]] bool allows(const std::string& tool) const;
};

// From the table [mcp] of plugboard.toml.
void read_settings(const Config& table, Manifest& manifest);

}  // namespace plugboard::dialects::mcp
