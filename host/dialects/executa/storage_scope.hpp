#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugboard/process/confined_folder.hpp"

namespace plugboard::dialects::executa {

std::int64_t now_in_ms();

// The records of one scope, locked against the other instances of the plugin. All of it may block, and throw FileError.
class StorageScope {
 public:
  static constexpr int kFormatVersion = 1;
  static constexpr std::size_t kMaxValueBytes = 64 * 1024;
  static constexpr std::size_t kMaxKeys = 10'000;

  StorageScope(const std::filesystem::path& data_folder, std::string name);

  // Empty if there is none, or it is damaged. An expired one is removed.
  [[nodiscard]] std::string read(const std::string& key);
  // After a `read` of that key, which says whether it is new.
  void write(const std::string& key, std::string_view record, bool is_new);
  // After a `read` too, which says whether it exists. A damaged record is removed as well.
  void remove(const std::string& key, bool exists);
  void for_each_record(const std::function<void(std::string_view record)>& on_record);
  [[nodiscard]] bool is_full();

  // Names the files that were skipped. Empty if there were none.
  [[nodiscard]] std::string warning() const;

 private:
  // What is known of a scope without listing it, for as long as its folder has this stamp.
  struct RecordCount {
    std::string stamp = {};
    std::size_t at_most = 0;       // It may include files that are damaged or expired.
    std::int64_t exact_until = 0;  // When the first of them expires, if all have been read.
  };

  [[nodiscard]] process::ConfinedFolder::Path path_of(const std::string& file) const {
    return {"storage", name_, file};
  }
  [[nodiscard]] std::string read_file(const std::string& file);
  void skip_file(const std::string& file, std::string_view why);
  [[nodiscard]] std::vector<std::string> files() const;
  [[nodiscard]] std::string stamp() const;
  [[nodiscard]] std::optional<RecordCount> cached_count() const;
  void cache(std::optional<RecordCount> count) const;

  static inline std::map<std::filesystem::path, RecordCount> cached_counts_;  // By a scope's folder, for all threads.
  process::ConfinedFolder folder_;
  std::string name_;
  std::filesystem::path path_;
  std::size_t skipped_files_ = 0;
  std::string first_skipped_;
};

}  // namespace plugboard::dialects::executa
