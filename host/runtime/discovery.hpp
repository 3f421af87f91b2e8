#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plugboard/dialects/manifest.hpp"

namespace plugboard::runtime {

struct Problem {
  std::filesystem::path path;
  std::string message;
};

struct Scan {
  std::vector<dialects::Manifest> plugins;  // Sorted by id.
  std::vector<Problem> problems;
  std::vector<dialects::Manifest> dormant = {};  // Disabled, or with nothing to run. Each has its reason.
};

// Reads every folder in `plugins_dir`, by name, then what the dialects have installed there, and then the lists. A
// broken manifest is a problem, and hides no other. Of two with the same id, the first is the plugin, but a folder
// with no manifest comes last.
Scan scan_plugins(const std::filesystem::path& plugins_dir, const std::vector<dialects::PluginList>& lists = {});

}  // namespace plugboard::runtime
