#pragma once

#include <cstddef>
#include <vector>

#include "plugboard/transcript/transcript.hpp"

namespace plugboard::conformance {

// A transcript without what no real host would send, and without what the plugin made of that. How a plugin takes a
// host's mistakes is a `should`, and the rules try it.
struct ValidPart {
  std::vector<transcript::Entry> entries;
  std::size_t mistakes;  // How many of the host's entries were left out.
};
ValidPart valid_part_of(const transcript::Transcript& recorded);

}  // namespace plugboard::conformance
