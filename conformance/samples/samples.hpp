#pragma once

#include "plugboard/conformance/samples/scalars.hpp"

namespace plugboard::conformance {

inline constexpr std::size_t kMostSamples = 200;

// Values that a schema allows and that together cover it: each optional and nested member, arrays that are empty and
// not, each enum value and branch, each bound, formats, simple patterns and text outside ASCII. For an object the first
// has only what is required, the second has every member, and each of the rest varies one thing. An enum's values come
// in both. Empty if none can be made.
Samples samples_for(wire::JsonView schema);

}  // namespace plugboard::conformance
