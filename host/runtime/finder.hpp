#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/runtime/discovery.hpp"
#include "plugboard/runtime/options.hpp"
#include "plugboard/runtime/shared_read.hpp"

namespace plugboard::runtime {

// Reads a host's plugins from the disk. The functions with a handler do that off the loop.
class Finder : public std::enable_shared_from_this<Finder> {
 public:
  using FindHandler = std::function<void(Result<dialects::Manifest>)>;

  Finder(EventLoop& loop, std::shared_ptr<const HostOptions> options);

  Scan scan();
  void scan(SharedRead<Scan>::Handler on_scanned);
  Result<dialects::Manifest> find(const std::string& plugin_id);
  void find(const std::string& plugin_id, FindHandler on_found);
  [[nodiscard]] Result<dialects::Manifest> choose(const Scan& found, const std::string& plugin_id) const;
  // Fails the scans and finds that are waiting, before it returns.
  void give_up();
  // As of the last scan: the id of the one plugin that has this id or short id.
  [[nodiscard]] std::optional<std::string> full_id_of(std::string_view name) const;

 private:
  using FolderRead = SharedRead<std::optional<dialects::Manifest>>;

  void remember(const Scan& found);
  void find_by_scan(const std::string& plugin_id, FindHandler on_found);
  std::shared_ptr<FolderRead> reader_of(const std::string& subject);

  EventLoop& loop_;
  std::shared_ptr<const HostOptions> options_;
  // By plugin id. Reading only the folder that had an id last time keeps a start quick among many plugins.
  std::map<std::string, std::filesystem::path> folders_;
  std::map<std::string, std::optional<std::string>, std::less<>> full_ids_;  // None for a short id of several.
  std::shared_ptr<SharedRead<Scan>> scans_;
  // One for each folder that is being read, so that one which hangs holds up no other.
  std::vector<std::shared_ptr<FolderRead>> folder_reads_;
  bool has_given_up_ = false;
};

}  // namespace plugboard::runtime
