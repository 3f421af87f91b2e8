#pragma once

#include <optional>

#include "plugboard/conformance/generated/trial.hpp"

namespace plugboard::conformance {

// Says to the plugin what the transcript's host said, cut into the same writes. The plugin need not answer as it did
// then, but must answer every request, validly. Throws CannotRun.
std::optional<FailedTrial> replay(const transcript::Transcript& recorded, const Target& target,
                                  const CheckOptions& options);

// Judges the plugin's part of a transcript, without running anything.
std::optional<FailedTrial> validate(const transcript::Transcript& recorded, const CheckOptions& options);

// The host's entries that no real host would send. Both of the above leave them out, with the plugin's reactions.
std::size_t count_host_mistakes(const transcript::Transcript& recorded);

}  // namespace plugboard::conformance
