#include "plugboard/conformance/suite.hpp"

#include <algorithm>

namespace plugboard::conformance {

const Rule* Suite::find(std::string_view id) const {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace plugboard::conformance
