#include "plugboard/process/confined_folder.hpp"

namespace plugboard::process {

Descriptor ConfinedFolder::open_parent(const Path& path, unsigned mode) const {
  if (path.empty()) throw FileError(FileError::Kind::wrong_type, "the path names the root folder itself");
  return open_folder(path, path.size() - 1, mode);
}

}  // namespace plugboard::process
