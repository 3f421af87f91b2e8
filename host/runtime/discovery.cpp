#include "plugboard/runtime/discovery.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::runtime {
namespace {

namespace fs = std::filesystem;
using dialects::ConfigError;
using dialects::Manifest;

std::vector<Manifest> read_all(const fs::path& plugins_dir, const std::vector<dialects::PluginList>& given,
                               std::vector<ConfigError>& errors) {
  std::vector<Manifest> all;
  std::vector<Manifest> inferred;
  for (const fs::path& folder : dialects::list_folders(plugins_dir, errors)) {
    try {
      auto manifest = dialects::read_manifest(folder);
      if (!manifest) continue;
      std::vector<Manifest>& group = manifest->is_inferred ? inferred : all;
      group.push_back(std::move(*manifest));
    } catch (const ConfigError& error) {
      errors.push_back(error);
    }
  }
  std::vector<dialects::PluginList> lists;
  for (const dialects::Dialect* dialect : dialects::all_dialects()) {
    if (dialect->read_installed) lists.push_back({plugins_dir, dialect->read_installed});
  }
  lists.insert(lists.end(), given.begin(), given.end());
  for (const auto& [file, read] : lists) {
    try {
      std::ranges::move(read(file, errors), std::back_inserter(all));
    } catch (const ConfigError& error) {
      errors.push_back(error);
    }
  }
  std::ranges::move(inferred, std::back_inserter(all));
  return all;
}

// An id names a data folder, so "a" and "a/b" cannot both be plugins.
std::optional<std::string> find_clash(const std::string& id, const std::map<std::string, Manifest>& by_id) {
  if (const auto same = by_id.find(id); same != by_id.end())
    return fmt::format("duplicate id {}: {} already has it", wire::quote(id), same->second.file.string());
  auto other = by_id.lower_bound(id + "/");
  if (other == by_id.end() || !other->first.starts_with(id + "/")) other = by_id.find(id.substr(0, id.find('/')));
  if (other == by_id.end()) return std::nullopt;
  return fmt::format("the id {} would share a data folder with {}", wire::quote(id), wire::quote(other->first));
}

}  // namespace

Scan scan_plugins(const fs::path& plugins_dir, const std::vector<dialects::PluginList>& lists) {
  Scan scan;
  std::vector<ConfigError> errors;
  std::map<std::string, Manifest> by_id;
  for (Manifest& manifest : read_all(plugins_dir, lists, errors)) {
    if (!manifest.dormant) manifest.dormant = manifest.disabled;
    const auto clash = manifest.dormant ? std::nullopt : find_clash(manifest.id, by_id);
    if (clash && manifest.is_inferred) manifest.dormant = clash;
    if (manifest.dormant) {
      scan.dormant.push_back(std::move(manifest));
    } else if (clash) {
      errors.emplace_back(manifest.file, *clash);
    } else {
      std::string id = manifest.id;
      by_id.emplace(std::move(id), std::move(manifest));
    }
  }
  std::multimap<fs::path, std::string> by_path;
  for (const ConfigError& error : errors) by_path.emplace(error.file, error.message);
  for (const auto& [path, message] : by_path) scan.problems.push_back({path, message});
  scan.plugins.reserve(by_id.size());
  for (auto& [id, manifest] : by_id) scan.plugins.push_back(std::move(manifest));
  return scan;
}

}  // namespace plugboard::runtime
