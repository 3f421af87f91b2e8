#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "plugboard/orca/failure.hpp"

namespace plugboard::orca {

// Something that must be launched at most once. Its record is a file of the journal: docs/orca.md has the format.
class Intent {
 public:
  // The order of the members goes into the key.
  Intent(std::string kind, const std::vector<std::pair<std::string, Json>>& identity);

  // With the status "not_recorded" if there is none. Throws Failure.
  [[nodiscard]] Json record() const;
  // The receipt from `launch`, or from the time that it was called before, by any process.
  [[nodiscard]] Json once(const std::function<Json()>& launch) const;
  // The same for a command that launches only at times. If it succeeds with a `result` that is no launch, no record is
  // kept.
  [[nodiscard]] Json once(const std::function<Json()>& launch, bool (*is_launch)(const Json& result)) const;
  // Deletes a record that is proved to stand for no launch. Throws Failure.
  void forget() const;
  [[nodiscard]] const std::string& key() const { return key_; }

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
