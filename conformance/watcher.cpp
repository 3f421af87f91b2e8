#include "plugboard/conformance/watcher.hpp"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

#include <fmt/core.h>

#include "plugboard/conformance/target.hpp"
#include "plugboard/process/paths.hpp"

namespace plugboard::conformance {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxWatchedFiles = 20'000;
constexpr auto kBetweenLooks = std::chrono::milliseconds(150);
// A file that never stops changing must not put the check off for ever.
constexpr int kMostLooksForRest = 20;

// What tools and editors leave beside the source.
bool is_by_product(const fs::path& path) {
  static const std::set<std::string> kFolders{"node_modules", "__pycache__", "venv"};
  const std::string name = path.filename().string();
  return (name.starts_with('.') && name != ".env") || name.ends_with('~') || name.ends_with(".log") ||
         kFolders.contains(name);
}

bool is_source(const fs::path& file) {
  static const std::set<std::string> kExtensions{".cjs", ".cts", ".go",  ".js",   ".jsonc", ".jsx",
                                                 ".lua", ".mjs", ".mts", ".php",  ".pl",    ".py",
                                                 ".rb",  ".rs",  ".sh",  ".toml", ".ts",    ".tsx"};
  static const std::set<std::string> kManifests{"executa.json", "package.json"};
  std::error_code gone;
  const bool is_program = (fs::status(file, gone).permissions() & fs::perms::owner_exec) != fs::perms::none;
  return kExtensions.contains(file.extension().string()) || kManifests.contains(file.filename().string()) ||
         (is_program && !file.has_extension());
}

bool is_among(const fs::path& file, const std::vector<fs::path>& files) {
  std::error_code gone;
  return std::ranges::any_of(files, [&](const fs::path& each) { return fs::equivalent(file, each, gone); });
}

template <typename ByPath>
std::optional<fs::path> first_difference(const ByPath& before, const ByPath& after) {
  const auto [old_entry, new_entry] = std::ranges::mismatch(before, after);
  if (old_entry == before.end() && new_entry == after.end()) return std::nullopt;
  if (old_entry == before.end()) return new_entry->first;
  if (new_entry == after.end()) return old_entry->first;
  return std::min(old_entry->first, new_entry->first);
}

}  // namespace

Watcher::Watcher(Files files) : files_(std::move(files)) {
  if (!fs::is_directory(files_.folder))
    throw CannotRun(fmt::format("cannot watch {}, which is not a folder", files_.folder.string()));
}

void Watcher::before_check() { checked_sources_ = hash_sources(read_stamps()); }

void Watcher::after_check() {
  stamps_ = read_stamps();
  changed_during_check_ = first_difference(checked_sources_, hash_sources(stamps_));
}

fs::path Watcher::wait_for_change() const {
  std::optional<fs::path> changed = changed_during_check_;
  Stamps latest = stamps_;
  while (!changed) {
    std::this_thread::sleep_for(kBetweenLooks);
    latest = read_stamps();
    changed = first_difference(stamps_, latest);
  }
  // A build writes many files, and an editor may write one in several steps.
  for (int look = 0; look < kMostLooksForRest; ++look) {
    std::this_thread::sleep_for(kBetweenLooks);
    const Stamps before = std::exchange(latest, read_stamps());
    if (before == latest) break;
  }
  return *changed;
}

// Files come and go meanwhile. One that cannot be read shows as a change once it can.
Watcher::Stamps Watcher::read_stamps() const {
  Stamps stamps;
  std::error_code gone;
  const auto add = [&](const fs::path& file) {
    stamps[file] = {process::time_of_last_write(file), fs::file_size(file, gone)};
  };
  std::ranges::for_each(files_.inputs, add);
  fs::recursive_directory_iterator entry(files_.folder, fs::directory_options::skip_permission_denied, gone);
  for (; entry != end(entry); entry.increment(gone)) {
    if (is_by_product(entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(gone)) {
      add(entry->path());
    }
    if (stamps.size() > kMaxWatchedFiles)
      throw CannotRun(
          fmt::format("cannot watch {}, which has over {} files", files_.folder.string(), kMaxWatchedFiles));
  }
  std::erase_if(stamps, [&](const auto& stamp) { return is_among(stamp.first, files_.outputs); });
  return stamps;
}

Watcher::Hashes Watcher::hash_sources(const Stamps& stamps) const {
  Hashes hashes;
  for (const auto& [file, stamp] : stamps) {
    if (!is_source(file) && std::ranges::count(files_.inputs, file) == 0) continue;
    std::ostringstream content;
    content << std::ifstream(file, std::ios::binary).rdbuf();
    hashes[file] = std::hash<std::string_view>()(content.view());
  }
  return hashes;
}

}  // namespace plugboard::conformance
