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
};

// Reads every folder in `plugins_dir`. A broken one is a problem, and hides no other. Of two with the same id, the
// first by folder name is the plugin.
Scan scan_plugins(const std::filesystem::path& plugins_dir);

}  // namespace plugboard::runtime
