#pragma once

#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance::acp {

inline constexpr int kImpossibleVersion = 65535;
// The error with which the official SDK refuses a version.
inline constexpr int kUnsupportedVersion = -32022;

// The answer to an initialize that offers kImpossibleVersion.
const Message& offer_impossible_version(Probe& plugin);
// Takes the answer to an offer of version 1. Throws CannotRun for an agent that speaks only other versions or needs
// what this machine lacks, and Interrupted for one that fails.
void require_version_1(Probe& plugin, const Message& reply);

}  // namespace plugboard::conformance::acp
