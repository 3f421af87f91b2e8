#pragma once

#include <chrono>
#include <string>

#include "plugboard/dialects/config.hpp"

namespace plugboard::dialects::acp {

// What a client does for its agent besides answering permission requests. By default the agent uses its own means.
struct Offer {
  enum class Files { none, read, read_and_write };

  Files files = Files::none;
  bool terminals = false;
  Duration terminal_timeout = std::chrono::hours(1);  // A command that runs longer is killed.

  [[nodiscard]] bool is_empty() const { return files == Files::none && !terminals; }
  // As the `clientCapabilities` of `initialize`.
  [[nodiscard]] std::string capabilities() const;
};

// From a manifest's table `acp`, which may be absent.
Offer read_offer(const Config& table);

}  // namespace plugboard::dialects::acp
