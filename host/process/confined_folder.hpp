#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

class FileError : public std::runtime_error {
 public:
  enum class Kind {
    not_found,
    wrong_type,  // A link on the way, or a folder, file or special file where another was needed.
    too_large,
    io,
  };
  FileError(Kind what_kind, const std::string& message) : std::runtime_error(message), kind(what_kind) {}

  Kind kind;
};

// Files under one folder, on behalf of someone who must not reach outside it. Each step of a path is opened from the
// one before, and no link is followed, so swapping a folder for a link meanwhile gains nothing.
// Every function may block, and throws FileError.
class ConfinedFolder {
 public:
  // Names, none of them empty, "." or "..".
  using Path = std::vector<std::string>;

  struct Entry {
    std::string name;
    bool is_folder = false;
    std::uint64_t size = 0;
  };

  explicit ConfinedFolder(const std::filesystem::path& root);
  // Creates the root and the folders above it if need be, for their owner alone. They are on disk at the return.
  static ConfinedFolder make(const std::filesystem::path& root);

  // Until this object is gone, waits out and keeps out all others that lock the folder, in any process.
  void lock() const;
  // The same, but false at once if another has the lock.
  [[nodiscard]] bool try_lock() const;
  // Only a regular file.
  [[nodiscard]] std::string read(const Path& file, std::size_t max_bytes) const;
  // Creates the folders above it. The file is whole or as it was, even after a crash, and is on disk at the return.
  void write(const Path& file, std::string_view bytes) const;
  // The same for a user's own file, as an editor saves it. It keeps its mode, and one that is read-only is refused. A
  // new file or folder gets the mode that the umask leaves.
  void save_for_user(const Path& file, std::string_view bytes) const;
  // As `write`, but false if there already is such a file. Of several processes that try at once, one gets true.
  [[nodiscard]] bool create(const Path& file, std::string_view bytes) const;
  // Its files and folders, sorted by name.
  [[nodiscard]] std::vector<Entry> list(const Path& folder) const;
  // With all that is in it.
  void remove(const Path& path) const;
  // Those that a killed writer has left, here and in the folders below. It skips what it cannot read.
  void remove_drafts() const;
  // Cheaper than `list`, as it does not look at each. Drafts are left out.
  [[nodiscard]] std::vector<std::string> names(const Path& folder) const;
  // Differs once something has been added to the folder or removed from it, unless within the same tick of the clock.
  [[nodiscard]] std::string stamp(const Path& folder) const;

 private:
  // What is missing on the way is made with `mode`, if that is not 0.
  [[nodiscard]] Descriptor open_folder(const Path& path, std::size_t steps, unsigned mode = 0) const;
  [[nodiscard]] Descriptor open_parent(const Path& path, unsigned mode = 0) const;

  Descriptor root_;
  mutable Descriptor lock_;  // Where the folder itself cannot be locked.
};

}  // namespace plugboard::process
