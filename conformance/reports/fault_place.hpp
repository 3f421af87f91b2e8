#pragma once

#include <optional>

#include "plugboard/conformance/run/report.hpp"

namespace plugboard::conformance {

struct FaultPlace {
  std::size_t entry;
  std::optional<std::size_t> offset = {};  // In that entry's data.
};

// Where its transcript shows a failure: at its evidence, else at the message or the exit that it is about. Nothing if
// it is about no one entry, or that entry was not recorded.
std::optional<FaultPlace> find_fault(const Suite& suite, const RuleResult& result);

}  // namespace plugboard::conformance
