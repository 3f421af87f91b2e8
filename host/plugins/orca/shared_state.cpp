#include "plugboard/orca/shared_state.hpp"

#include <thread>

#include <fmt/core.h>

#include "plugboard/orca/documents.hpp"
#include "plugboard/process/confined_folder.hpp"
#include "plugboard/process/environment.hpp"

namespace plugboard::orca {
namespace {

constexpr auto kTimeBetweenTries = std::chrono::milliseconds(10);

// Keys share 256 locks, since a lock cannot safely be deleted.
process::ConfinedFolder lock_for(const std::string& key, const Cli& cli) {
  try {
    auto folder = process::ConfinedFolder::make(journal_folder() / "locks" / key.substr(0, 2));
    while (cli.time_left() > Duration::zero()) {
      if (folder.try_lock()) return folder;
      std::this_thread::sleep_for(kTimeBetweenTries);
    }
  } catch (const std::runtime_error& error) {
    throw Failure("journal_failed",
                  fmt::format("nothing was sent, since ORCA_PLUGIN_STATE_DIR cannot be written: {}", error.what()));
  }
  throw Failure("timeout", "nothing was sent: the call ran out of time while it waited for another copy of the plugin");
}

}  // namespace

std::filesystem::path journal_folder() { return process::state_folder("ORCA_PLUGIN_STATE_DIR", "orca"); }

void remove_old_drafts() {
  try {
    process::ConfinedFolder(journal_folder()).remove_drafts();
  } catch (const std::runtime_error&) {
    return;  // There is no such folder yet, or the call that needs it will say what is wrong.
  }
}

std::optional<Json> read_state_file(const std::filesystem::path& folder, const std::string& name,
                                    std::size_t max_bytes) {
  std::string text;
  try {
    text = process::ConfinedFolder(folder).read({name}, max_bytes);
  } catch (const process::FileError& error) {
    if (error.kind != process::FileError::Kind::not_found) throw;
    return std::nullopt;
  }
  std::optional<Json> document = parse_document(text);
  if (!document) throw std::runtime_error(name + " is not JSON");
  return document;
}

Json with_exclusive_use(const std::string& key, const Cli& cli, const std::function<Json()>& guarded,
                        const std::function<Json()>& unguarded) {
  try {
    const process::ConfinedFolder lock = lock_for(key, cli);
    return guarded();
  } catch (const Failure& failure) {
    if (failure.code != "journal_failed" || !cli.ask_if_orca_is_older()) throw;
  }
  return unguarded();
}

}  // namespace plugboard::orca
