#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/manifest.hpp"
#include "plugboard/dialects/reverse_calls.hpp"

namespace plugboard::dialects::mcp {

// A manifest's `settings`.
struct Settings {
  std::string revision = {};  // If given, the era is not looked for.
  Duration probe_timeout = std::chrono::seconds(2);
  std::optional<std::vector<std::string>> enabled_tools = {};
  std::vector<std::string> disabled_tools = {};
  // If set, it answers a legacy server's questions in place of the embedding program, which offers these capabilities.
  ReverseHandler on_question = {};
  std::string offered_capabilities = "{}";

  [[nodiscard]] bool allows(const std::string& tool) const;
};

// From the table [mcp] of plugboard.toml.
void read_settings(const Config& table, Manifest& manifest);

}  // namespace plugboard::dialects::mcp
