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
  std::vector<dialects::Manifest> dormant = {};  // Sound, but with nothing to run.
};

// Reads every folder in `plugins_dir`, by name, and then the lists. A broken manifest is a problem, and hides no
// other. Of two with the same id, the first is the plugin.
Scan scan_plugins(const std::filesystem::path& plugins_dir, const std::vector<dialects::PluginList>& lists = {});

}  // namespace plugboard::runtime
