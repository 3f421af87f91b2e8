#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "plugboard/orca/failure.hpp"
#include "plugboard/process/confined_folder.hpp"

namespace plugboard::orca {

// One `check` of a Run's inbox, from before it is sent until its messages are acknowledged.
struct Check {
  std::string request_id;  // With it, Orca gives the same reply again.
  std::string terminal;
  Json ack = {};                 // The Delivery that it acknowledges, or null.
  Json receipt = {};             // Null until Orca's reply has come.
  std::size_t acknowledged = 0;  // How many of the receipt's messages the caller has dealt with.
};

// Where a Run's Check is kept: docs/orca.md has the format. Every function throws Failure.
class InboxFile {
 public:
  explicit InboxFile(std::string run_id);

  // Needed before a change. Until this object is gone, other copies of the plugin wait here.
  void lock();
  [[nodiscard]] std::optional<Check> read() const;
  void write(const Check& check) const;
  void remove() const;
  [[nodiscard]] std::filesystem::path path() const;

 private:
  std::string run_id_;
  std::string name_;
  std::optional<process::ConfinedFolder> locked_folder_;
};

}  // namespace plugboard::orca
