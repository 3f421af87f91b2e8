#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "plugboard/orca/failure.hpp"

namespace plugboard::orca {

// Throws std::runtime_error if the environment names none.
std::filesystem::path journal_folder();

bool is_unresolved(const Json& record);

// Something that must be launched at most once. Its record is a file of the journal: docs/orca.md has the format.
class Intent {
 public:
  // The order of the members goes into the key.
  Intent(std::string kind, const std::vector<std::pair<std::string, Json>>& identity);

  // With the status "not_recorded" if there is none. Throws Failure.
  [[nodiscard]] Json record() const;
  // The receipt from `launch`, or from the time that it was called before, by any process.
  [[nodiscard]] Json once(const std::function<Json()>& launch) const;
  // The same for a command that launches only at times. `is_launch` gets Orca's `result`, or null if it refused. If it
  // says no, no record is kept.
  using LaunchTest = bool (*)(const Json& result);
  [[nodiscard]] Json once(const std::function<Json()>& launch, LaunchTest is_launch) const;
  // Deletes a record that is proved to stand for no launch, unless it has changed since it was read.
  void forget(const Json& stale_record) const;

 private:
  [[nodiscard]] Failure unwritable(const std::exception& cause) const;
  [[nodiscard]] Failure unresolved(const Json& record) const;
  void reserve() const;
  void settle(const char* status, const Json& receipt, const std::string& error) const;
  void discard() const;
  void settle_failure(Effect effect, const Json& response, const std::string& error) const;
  [[nodiscard]] std::string text_of(const char* status, const Json& receipt, const std::string& error) const;
  [[nodiscard]] std::string file_name() const { return key_ + ".json"; }

  std::string kind_;
  std::string identity_;  // As JSON.
  std::string key_;
};

}  // namespace plugboard::orca
