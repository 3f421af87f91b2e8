#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/samples/schema.hpp"

namespace plugboard::conformance {

// Characters of two, three and four bytes.
inline constexpr std::string_view kNonAscii = "séance-会话-😀";

// JSON values, the plainest first.
using Samples = std::vector<std::string>;

// These two do not look at the bounds: `fits_bounds` does.
Samples string_samples(const Schema& schema);
Samples number_samples(const Schema& schema, bool only_integers);
// A text of the kind that a member's name suggests, as `image_url` does, if its schema says no more than "string".
std::optional<std::string> sample_suggested_by(std::string_view name, const Schema& schema);
// Whether the value has the schema's type, and is within its lengths and its range.
bool fits_bounds(const Schema& schema, wire::JsonView value);

}  // namespace plugboard::conformance
