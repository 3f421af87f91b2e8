#include <algorithm>
#include <tuple>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/ora/dialect.hpp"
#include "plugboard/process/paths.hpp"

// Ora's installer keeps each plugin in installed/NAMESPACE/IDENTIFIER/VERSION.
namespace plugboard::dialects::ora {
namespace {

namespace fs = std::filesystem;

// Whether it is text, the length of a number, and its characters. So numbers of any size compare by value.
using VersionPart = std::tuple<bool, std::size_t, std::string>;

std::vector<VersionPart> version_parts(const std::string& dotted) {
  std::vector<std::string> texts;
  boost::split(texts, dotted, boost::is_any_of("."));
  std::vector<VersionPart> parts;
  for (const std::string& text : texts) {
    const bool is_text = text.find_first_not_of("0123456789") != std::string::npos;
    parts.emplace_back(is_text, is_text ? 0 : text.size(), text);
  }
  return parts;
}

// What sorts as SemVer prescribes: a release is above its pre-releases, and build metadata does not count.
auto precedence_of(const fs::path& folder) {
  const std::string name = folder.filename().string();
  const std::string version = name.substr(0, name.find('+'));
  const std::size_t hyphen = version.find('-');
  const bool is_release = hyphen == std::string::npos;
  return std::tuple(version_parts(version.substr(0, hyphen)), is_release,
                    version_parts(is_release ? "" : version.substr(hyphen + 1)));
}

Manifest read_package(const fs::path& folder) {
  const fs::path file = folder / "orax.toml";
  if (!has_file(file)) throw ConfigError(file, "is missing, and only the highest version that is installed counts");
  Manifest manifest = *read_orax_toml(file);
  const auto expect_folder = [&](std::string_view key, const std::string& value, const fs::path& named) {
    if (named.filename() == value) return;
    throw ConfigError(file, fmt::format(R"("{}" is {}, but it is installed as {})", key, wire::quote(value),
                                        wire::quote(named.filename().string())));
  };
  expect_folder("identifier", manifest.id, folder.parent_path());
  expect_folder("version", manifest.version, folder);
  // The namespace becomes part of the id, and so must be fit for one.
  const std::string plugin_namespace =
      begin_manifest(dialect(), folder.parent_path().parent_path().filename().string(), file).id;
  manifest.short_id = manifest.id;
  manifest.id = plugin_namespace + "/" + manifest.short_id;
  return manifest;
}

}  // namespace

std::vector<Manifest> read_installed(const fs::path& plugins_dir, std::vector<ConfigError>& problems) {
  std::vector<Manifest> plugins;
  const fs::path installed = process::absolute_path(plugins_dir) / "installed";
  if (std::error_code unreadable; !fs::is_directory(installed, unreadable)) return plugins;
  for (const fs::path& plugin_namespace : list_folders(installed, problems)) {
    for (const fs::path& plugin : list_folders(plugin_namespace, problems)) {
      std::vector<fs::path> versions = list_folders(plugin, problems);
      std::erase_if(versions, [](const fs::path& each) { return !is_semantic_version(each.filename().string()); });
      if (versions.empty()) continue;
      try {
        plugins.push_back(read_package(std::ranges::max(versions, {}, precedence_of)));
      } catch (const ConfigError& problem) {
        problems.push_back(problem);
      }
    }
  }
  return plugins;
}

}  // namespace plugboard::dialects::ora
