#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "plugboard/conformance/generated/trial.hpp"

namespace plugboard::conformance {

struct FuzzOptions {
  std::optional<int> runs = {};  // By default a hundred, or as many as fit in a short time.
  std::function<void(int conversations, bool is_shrinking)> on_progress = {};
};

struct FuzzReport {
  std::int64_t seed;
  bool exercised;
  int conversations = 0;
  std::optional<FailedTrial> failure = {};  // Shrunk, and with the seed in its transcript.
  std::size_t moves_before_shrinking = 0;
  std::size_t moves = 0;
  std::set<std::string> unused_replies = {};  // The methods in the options' `reverse` that never came up.
};

// Has legal conversations with the plugin, with random order, values, chunking and overlap. Throws CannotRun.
FuzzReport fuzz(const Target& target, const CheckOptions& options, const FuzzOptions& fuzz_options);

}  // namespace plugboard::conformance
