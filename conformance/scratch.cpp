#include "plugboard/conformance/scratch.hpp"

#include <cstdlib>
#include <mutex>
#include <set>

#include "plugboard/conformance/target.hpp"
#include "plugboard/process/process_table.hpp"

namespace plugboard::conformance {
namespace {

namespace fs = std::filesystem;

std::mutex mutex;
std::set<fs::path> folders;

void clear_away(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".jsonc") process::kill_those_with_argument(entry.path());
  }
  fs::remove_all(folder, ignored);
}

}  // namespace

fs::path make_scratch_folder() {
  const std::lock_guard lock(mutex);
  std::string name = fs::canonical(fs::temp_directory_path()) / "plugboard-check-XXXXXX";
  if (!::mkdtemp(name.data())) throw CannotRun("cannot create " + name);
  return *folders.emplace(name).first;
}

void remove_scratch_folder(const fs::path& folder) {
  clear_away(folder);
  const std::lock_guard lock(mutex);
  folders.erase(folder);
}

void remove_all_scratch_folders() {
  mutex.lock();
  for (const fs::path& folder : folders) clear_away(folder);
}

}  // namespace plugboard::conformance
