#pragma once

#include <vector>

#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance::executa {

namespace findings {
inline constexpr std::string_view kNoName = "describe/name";
inline constexpr std::string_view kNoDescription = "describe/description";
inline constexpr std::string_view kNotSemantic = "describe/semantic-version";
inline constexpr std::string_view kInputSchema = "describe/no-input-schema";
inline constexpr std::string_view kUntypedItems = "describe/array-item-type";
inline constexpr std::string_view kCredentialParameter = "describe/credentials-not-parameters";
}  // namespace findings

// What is wrong with a result of describe that a host accepts.
std::vector<wire::Finding> advice_on(wire::JsonView manifest);

}  // namespace plugboard::conformance::executa
