#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugboard/dialects/manifest.hpp"

// An MCP server that offers what the host's plugins have.
namespace plugboard::gateway {

struct Options {
  // If not set, all that the host finds at the time and that have tools.
  std::optional<std::vector<dialects::Manifest>> plugins = {};
  bool bare_names = false;  // Without "PLUGIN__". Only for one plugin.
  // Globs for the tools' names. With no `offered`, all are that are not hidden.
  std::vector<std::string> offered = {};
  std::vector<std::string> hidden = {};
  // Models take 64, of which Claude Code spends 16 on "mcp__plugboard__".
  std::size_t max_name_length = 48;
  Duration list_timeout = std::chrono::seconds(5);
  Duration question_timeout = std::chrono::minutes(5);
  std::size_t max_sessions = 1024;
  Duration session_timeout = std::chrono::minutes(30);
};

}  // namespace plugboard::gateway
