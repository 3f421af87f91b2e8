#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/mocks/script.hpp"
#include "plugboard/rpc/protocol.hpp"

// What is built into the mock: a well-behaved plugin for each dialect, and the named faults. All are scripts.
namespace plugboard::mocks {

struct Personality {
  std::string_view dialect;
  const rpc::Protocol& protocol;  // As a plugin speaks it.
  enum class Agent { none, on_stdio, behind_plugin } agent;
  std::vector<std::string_view> fault_files;

  [[nodiscard]] std::vector<Script> scripts() const;
  // By name.
  [[nodiscard]] std::vector<std::pair<std::string, Config>> faults() const;
  // Throws std::invalid_argument, naming the nearest fault there is.
  [[nodiscard]] Script fault(const std::string& name) const;
};

std::span<const Personality> personalities();

}  // namespace plugboard::mocks
