#include "plugboard/runtime/discovery.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace plugboard::runtime {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> list_folders(const fs::path& parent, std::vector<Problem>& problems) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code dangling;
    if (entry->is_directory(dangling)) folders.push_back(entry->path());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    problems.push_back({parent, "cannot be listed: " + error.message()});
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace

Scan scan_plugins(const fs::path& plugins_dir, const std::vector<dialects::PluginList>& lists) {
  Scan scan;
  std::map<std::string, dialects::Manifest> by_id;
  const auto add = [&](dialects::Manifest manifest) {
    if (manifest.dormant) {
      scan.dormant.push_back(std::move(manifest));
    } else if (const auto first = by_id.find(manifest.id); first != by_id.end()) {
      scan.problems.push_back({manifest.file, fmt::format("duplicate id {}: {} already has it",
                                                          wire::quote(first->first), first->second.file.string())});
    } else {
      std::string id = manifest.id;
      by_id.emplace(std::move(id), std::move(manifest));
    }
  };
  for (const fs::path& folder : list_folders(plugins_dir, scan.problems)) {
    try {
      if (auto manifest = dialects::read_manifest(folder)) add(std::move(*manifest));
    } catch (const dialects::ConfigError& error) {
      scan.problems.push_back({error.file, error.message});
    }
  }
  for (const auto& [file, read] : lists) {
    std::vector<dialects::ConfigError> errors;
    try {
      for (dialects::Manifest& manifest : read(file, errors)) add(std::move(manifest));
    } catch (const dialects::ConfigError& error) {
      errors.push_back(error);
    }
    for (const dialects::ConfigError& error : errors) scan.problems.push_back({error.file, error.message});
  }
  scan.plugins.reserve(by_id.size());
  for (auto& [id, manifest] : by_id) scan.plugins.push_back(std::move(manifest));
  return scan;
}

}  // namespace plugboard::runtime
