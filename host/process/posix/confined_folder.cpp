#include "plugboard/process/confined_folder.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>
#include <optional>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugboard/process/random_id.hpp"

namespace plugboard::process {
namespace {

using Kind = FileError::Kind;

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
constexpr mode_t kPrivateFolder = 0700;
constexpr mode_t kPrivateFile = 0600;
constexpr int kMaxFolderDepth = 256;
constexpr std::string_view kDraftPrefix = ".plugboard-draft-";

[[noreturn]] void fail(const std::string& name) {
  const int error = errno;
  if (error == ELOOP || error == ENOTDIR) throw FileError(Kind::wrong_type, name + " is a link, or not a folder");
  throw FileError(error == ENOENT ? Kind::not_found : Kind::io, name + ": " + std::generic_category().message(error));
}

Descriptor open_in(const Descriptor& folder, const std::string& name, int flags, mode_t mode = kPrivateFile) {
  Descriptor opened(::openat(folder.get(), name.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, mode));
  if (!opened) fail(name);
  return opened;
}

std::optional<struct stat> status_in(const Descriptor& folder, const std::string& name) {
  struct stat status{};
  if (::fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) return status;
  if (errno != ENOENT) fail(name);
  return std::nullopt;
}

void sync(const Descriptor& descriptor, const std::string& name) {
  if (::fsync(descriptor.get()) != 0) fail(name);
}

// Each name with its type, where the file system gives that.
std::vector<std::pair<std::string, unsigned char>> entries_in(const Descriptor& folder) {
  Descriptor own = open_in(folder, ".", kFolderFlags);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::fdopendir(own.get()), ::closedir);
  if (!listing) fail(".");
  own.release();
  std::vector<std::pair<std::string, unsigned char>> entries;
  while (const dirent* entry = ::readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.emplace_back(name, entry->d_type);
  }
  return entries;
}

std::vector<std::string> names_in(const Descriptor& folder) {
  std::vector<std::string> names;
  for (auto& [name, type] : entries_in(folder)) names.push_back(std::move(name));
  std::ranges::sort(names);
  return names;
}

void remove_in(const Descriptor& folder, const std::string& name, int depth) {
  if (::unlinkat(folder.get(), name.c_str(), 0) == 0) return;
  if (errno != EISDIR) fail(name);
  if (depth == kMaxFolderDepth) throw FileError(Kind::io, fmt::format("folders nest deeper than {}", kMaxFolderDepth));
  const Descriptor inner = open_in(folder, name, kFolderFlags);
  for (const std::string& child : names_in(inner)) remove_in(inner, child, depth + 1);
  if (::unlinkat(folder.get(), name.c_str(), AT_REMOVEDIR) != 0) fail(name);
}

// A file that is whole and on disk before it gets its real name. It is locked for as long as its writer lives.
class Draft {
 public:
  Draft(const Descriptor& folder, const std::string& meant_for, std::string_view bytes, mode_t mode = kPrivateFile)
      : Draft(folder, mode) {  // Delegating, so that the destructor runs if the rest throws.
    if (!write_all(file_.get(), bytes)) fail(meant_for);
    sync(file_, meant_for);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { ::unlinkat(folder_.get(), name(), 0); }

  [[nodiscard]] const char* name() const { return name_.c_str(); }
  void take_over_rights(const struct stat& old, const std::string& meant_for) const {
    // Only root can give a file away, and the group is still worth keeping.
    if (::fchown(file_.get(), old.st_uid, old.st_gid) != 0)
      std::ignore = ::fchown(file_.get(), ::geteuid(), old.st_gid);
    if (::fchmod(file_.get(), old.st_mode & 0777) != 0) fail(meant_for);
  }
  void replace(const std::string& file) const {
    if (::renameat(folder_.get(), name(), folder_.get(), file.c_str()) != 0) fail(file);
    sync(folder_, file);
  }

 private:
  Draft(const Descriptor& folder, mode_t mode) : folder_(folder) {
    // Until it is locked, it may be removed as one that was left behind.
    do {
      name_ = std::string(kDraftPrefix) + random_id();
      file_ = open_in(folder, name_, O_WRONLY | O_CREAT | O_EXCL, mode);
      ::flock(file_.get(), LOCK_EX);
    } while (!status_in(folder, name_));
  }

  const Descriptor& folder_;
  std::string name_;
  Descriptor file_;
};

void require_regular_file(const struct stat& status, const std::string& name) {
  if (!S_ISREG(status.st_mode)) throw FileError(Kind::wrong_type, name + " is not a regular file");
}

// Nothing if the name is free. Throws if anything but a regular file has it.
std::optional<struct stat> file_to_replace(const Descriptor& folder, const std::string& name) {
  const auto old = status_in(folder, name);
  if (old) require_regular_file(*old, name);
  return old;
}

void remove_drafts_in(const Descriptor& folder, int depth) {
  for (const auto& [name, type] : entries_in(folder)) {
    try {
      if (name.starts_with(kDraftPrefix)) {
        const Descriptor draft = open_in(folder, name, O_WRONLY | O_NONBLOCK | O_NOCTTY);
        if (::flock(draft.get(), LOCK_EX | LOCK_NB) == 0) ::unlinkat(folder.get(), name.c_str(), 0);
      } else if ((type == DT_DIR || type == DT_UNKNOWN) && depth < kMaxFolderDepth) {
        remove_drafts_in(open_in(folder, name, kFolderFlags), depth + 1);
      }
    } catch (const FileError&) {
      continue;
    }
  }
}

}  // namespace

ConfinedFolder::ConfinedFolder(const std::filesystem::path& root) : root_(::open(root.c_str(), kFolderFlags)) {
  if (!root_) fail(root.string());
}

ConfinedFolder ConfinedFolder::make(const std::filesystem::path& root) {
  std::filesystem::path above = root.root_directory().empty() ? "." : "/";
  for (const std::filesystem::path& name : root.relative_path()) {
    if (::mkdir((above / name).c_str(), kPrivateFolder) == 0) {
      sync(ConfinedFolder(above).root_, name);
    } else if (errno != EEXIST) {
      fail(above / name);
    }
    above /= name;
  }
  return ConfinedFolder(root);
}

void ConfinedFolder::lock() const {
  while (::flock(root_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) fail("the folder's lock");
  }
}

bool ConfinedFolder::try_lock() const {
  if (::flock(root_.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("the folder's lock");
  return false;
}

Descriptor ConfinedFolder::open_folder(const Path& path, std::size_t steps, unsigned mode) const {
  Descriptor folder = open_in(root_, ".", kFolderFlags);
  for (std::size_t i = 0; i < steps; ++i) {
    if (mode != 0 && ::mkdirat(folder.get(), path[i].c_str(), mode) == 0) sync(folder, path[i]);
    folder = open_in(folder, path[i], kFolderFlags);
  }
  return folder;
}

std::string ConfinedFolder::read(const Path& file, std::size_t max_bytes) const {
  const Descriptor parent = open_parent(file);
  // O_NONBLOCK, since opening a FIFO would otherwise wait for a writer.
  const Descriptor opened = open_in(parent, file.back(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
  struct stat status{};
  if (::fstat(opened.get(), &status) != 0) fail(file.back());
  require_regular_file(status, file.back());
  if (std::cmp_greater(status.st_size, max_bytes)) {
    throw FileError(Kind::too_large, fmt::format("{} is over the limit of {} bytes", file.back(), max_bytes));
  }
  std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t count = ::read(opened.get(), bytes.data() + filled, bytes.size() - filled);
    if (count < 0 && errno != EINTR) fail(file.back());
    if (count == 0) bytes.resize(filled);
    filled += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }
  return bytes;
}

void ConfinedFolder::write(const Path& file, std::string_view bytes) const {
  const Descriptor parent = open_parent(file, kPrivateFolder);
  file_to_replace(parent, file.back());
  Draft(parent, file.back(), bytes).replace(file.back());
}

void ConfinedFolder::save_for_user(const Path& file, std::string_view bytes) const {
  const Descriptor parent = open_parent(file, 0777);
  const auto old = file_to_replace(parent, file.back());
  // A rename would replace it all the same.
  if (old && ((old->st_mode & 0222) == 0 || ::faccessat(parent.get(), file.back().c_str(), W_OK, 0) != 0))
    throw FileError(Kind::io, file.back() + " is read-only");
  const Draft draft(parent, file.back(), bytes, old ? kPrivateFile : 0666);
  if (old) draft.take_over_rights(*old, file.back());
  draft.replace(file.back());
}

bool ConfinedFolder::create(const Path& file, std::string_view bytes) const {
  const Descriptor parent = open_parent(file, kPrivateFolder);
  const Draft draft(parent, file.back(), bytes);
  if (::linkat(parent.get(), draft.name(), parent.get(), file.back().c_str(), 0) != 0) {
    if (errno == EEXIST) return false;
    fail(file.back());
  }
  sync(parent, file.back());
  return true;
}

std::vector<ConfinedFolder::Entry> ConfinedFolder::list(const Path& folder) const {
  const Descriptor opened = open_folder(folder, folder.size());
  std::vector<Entry> entries;
  for (std::string& name : names_in(opened)) {
    const auto status = name.starts_with(kDraftPrefix) ? std::nullopt : status_in(opened, name);
    if (status && S_ISDIR(status->st_mode)) {
      entries.push_back({.name = std::move(name), .is_folder = true});
    } else if (status && S_ISREG(status->st_mode)) {
      entries.push_back({.name = std::move(name), .size = static_cast<std::uint64_t>(status->st_size)});
    }
  }
  return entries;
}

void ConfinedFolder::remove(const Path& path) const {
  const Descriptor parent = open_parent(path);
  if (const auto status = status_in(parent, path.back()); status && S_ISLNK(status->st_mode)) {
    throw FileError(Kind::wrong_type, path.back() + " is a link");
  }
  remove_in(parent, path.back(), 0);
  sync(parent, path.back());
}

void ConfinedFolder::remove_drafts() const { remove_drafts_in(root_, 0); }

std::vector<std::string> ConfinedFolder::names(const Path& folder) const {
  std::vector<std::string> all = names_in(open_folder(folder, folder.size()));
  std::erase_if(all, [](const std::string& name) { return name.starts_with(kDraftPrefix); });
  return all;
}

std::string ConfinedFolder::stamp(const Path& folder) const {
  struct stat status{};
  if (::fstat(open_folder(folder, folder.size()).get(), &status) != 0) fail(".");
  return fmt::format("{} {}.{}", status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace plugboard::process
