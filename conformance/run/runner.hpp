#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "plugboard/conformance/run/report.hpp"
#include "plugboard/conformance/target.hpp"

namespace plugboard::conformance {

struct Progress {
  std::size_t done;
  std::size_t total;
  std::vector<std::string_view> running;  // The ids of the rules, oldest first.
  std::string_view revision = {};         // The counts begin again in each.
};
// Called from one thread at a time.
using ProgressHandler = std::function<void(const Progress&)>;

// Holds the conversations of `run_context.suite`. Throws CannotRun.
Report run_suite(const RunContext& run_context, const ProgressHandler& on_progress);

// The same from the start, which for a dialect with revisions is to find out which to check.
Report check(const Suite& suite, const Target& target, const CheckOptions& options,
             const ProgressHandler& on_progress = {});

}  // namespace plugboard::conformance
