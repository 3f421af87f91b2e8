#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/mocks/script.hpp"

// What is built into the mock: a well-behaved plugin for each dialect, and the named faults. All are scripts.
namespace plugboard::mocks {

struct Personality {
  std::string_view dialect;
  const rpc::Protocol& protocol;  // As a plugin speaks it.
  dialects::Dialect::AgentPlace agent;

  [[nodiscard]] std::vector<Script> scripts() const;
  // By name.
  [[nodiscard]] std::vector<std::pair<std::string, Config>> faults() const;
  // Throws std::invalid_argument, naming the nearest fault there is.
  [[nodiscard]] Script fault(const std::string& name) const;
};

std::span<const Personality> personalities();

}  // namespace plugboard::mocks
