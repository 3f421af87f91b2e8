#pragma once

#include <cstdint>
#include <vector>

#include "plugboard/conformance/probe.hpp"

namespace plugboard::conformance {

// A move is read against the state that the conversation is in by then, so every list of moves is a legal one, and
// shrinking may drop any of them.
struct Move {
  // What each member stays below.
  static constexpr std::uint32_t kKinds = 720;
  static constexpr std::uint32_t kSeeds = 1000;
  static constexpr std::uint32_t kSizes = 64;
  static constexpr std::uint32_t kDeliveries = 4;

  // These three make its MoveChoices.
  std::uint32_t kind = 0;
  std::uint32_t seed = 0;
  std::uint32_t size = 0;
  // Whether its bytes are written whole, in pieces or with the next, and where they are cut.
  std::uint32_t delivery = 0;
  std::uint32_t cut = 0;
  bool overlaps = false;  // The next is made before this one's answer is in.
};
using Plan = std::vector<Move>;

Plan plan_from_seed(std::int64_t seed, std::size_t moves);

// Opens the plugin, makes the moves, and waits for every answer. Throws Interrupted.
void play_plan(Probe& plugin, const Plan& plan);

}  // namespace plugboard::conformance
