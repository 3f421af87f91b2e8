#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/ora_ipc/suite.hpp"
#include "plugboard/conformance/suite.hpp"
#include "plugboard/conformance/target.hpp"

namespace plugboard::conformance {

std::span<const Suite> all_suites() {
  static const std::vector<Suite> table{ora_ipc::suite()};
  return table;
}

const Suite& suite_for(const dialects::Dialect& dialect) {
  for (const Suite& suite : all_suites()) {
    if (&suite.dialect == &dialect) return suite;
  }
  throw CannotRun(fmt::format("there are no rules for the dialect {}", dialect.name));
}

const Rule* Suite::find(std::string_view id) const {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace plugboard::conformance
