#include "plugboard/conformance/scratch.hpp"

#include <mutex>
#include <set>

#include "plugboard/conformance/target.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/process/process_table.hpp"
#include "plugboard/process/temporary_file.hpp"

namespace plugboard::conformance {
namespace {

namespace fs = std::filesystem;

std::mutex mutex;
std::set<fs::path> folders;

void clear_away(const fs::path& folder) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".jsonc") process::kill_those_with_argument(entry.path().string());
  }
  process::remove_tree(folder);
}

}  // namespace

fs::path make_scratch_folder() {
  const std::lock_guard lock(mutex);
  try {
    return *folders.insert(process::make_temporary_folder("plugboard-check-")).first;
  } catch (const std::system_error& error) {
    throw CannotRun(error.what());
  }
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
