#pragma once

#include <functional>
#include <optional>
#include <string>

#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance {

struct FailedTrial {
  Verdict verdict;
  std::string rule;  // Empty if the plugin simply fell silent or exited.
  transcript::Transcript transcript;
};

// Has one conversation that belongs to no rule. It fails if it is interrupted, or gives a finding that a host would
// not live with.
std::optional<FailedTrial> run_trial(const RunContext& run_context, const std::function<void(Probe&)>& converse);

}  // namespace plugboard::conformance
