#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace plugboard::conformance {

// Tells when a plugin's folder has changed. It looks at the files a few times a second, which also works where the
// system sends no events, such as on a folder that is shared with a container. Its functions throw CannotRun.
class Watcher {
 public:
  struct Files {
    std::filesystem::path folder;
    std::vector<std::filesystem::path> inputs;   // Watched too, wherever they are.
    std::vector<std::filesystem::path> outputs;  // Never watched.
  };
  explicit Watcher(Files files);

  // A plugin may write to its own folder. So between these two, only new content in its source or an input counts.
  void before_check();
  void after_check();
  // Gives a file that has changed, once the folder has come to rest.
  [[nodiscard]] std::filesystem::path wait_for_change() const;

 private:
  using Stamps = std::map<std::filesystem::path, std::pair<std::int64_t, std::uintmax_t>>;
  using Hashes = std::map<std::filesystem::path, std::size_t>;

  [[nodiscard]] Stamps read_stamps() const;
  [[nodiscard]] Hashes hash_sources(const Stamps& stamps) const;

  Files files_;
  Hashes checked_sources_;
  Stamps stamps_;
  std::optional<std::filesystem::path> changed_during_check_;
};

}  // namespace plugboard::conformance
