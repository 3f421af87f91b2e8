#include "plugboard/conformance/json_subset.hpp"

#include <fmt/core.h>

namespace plugboard::conformance {

using wire::JsonView;

std::optional<std::string> find_difference(JsonView value, JsonView expected, const std::string& name) {
  if (value.is_object() && expected.is_object()) {
    for (const auto& [key, member] : expected.members()) {
      if (auto difference = find_difference(value[key.string()], member, name + "." + key.string())) return difference;
    }
    return std::nullopt;
  }
  const std::vector<JsonView> elements = value.elements();
  if (const std::vector<JsonView> wanted = expected.elements(); !wanted.empty() && wanted.size() == elements.size()) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (auto difference = find_difference(elements[i], wanted[i], fmt::format("{}[{}]", name, i))) return difference;
    }
    return std::nullopt;
  }
  // 3 and 3.0 are one number, but two long integers may round to one double.
  const bool are_integers = value.integer() && expected.integer();
  if (same_value(value, expected) || (!are_integers && value.number() && value.number() == expected.number()))
    return std::nullopt;
  return fmt::format("{} is {}, not {}", name, describe(value), describe(expected));
}

}  // namespace plugboard::conformance
