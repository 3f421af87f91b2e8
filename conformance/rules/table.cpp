#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/conversations/conversations.hpp"
#include "plugboard/conformance/rules/ora_ipc/suite.hpp"
#include "plugboard/conformance/suite.hpp"
#include "plugboard/conformance/target.hpp"
#include "plugboard/dialects/acp/dialect.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/ora/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"

namespace plugboard::conformance {

std::span<const Suite> all_suites() {
  static const std::vector<Suite> table{ora_ipc::suite(),
                                        {dialects::ora::dialect(), {}, make_ora_conversation},
                                        {dialects::webcodex::dialect(), {}, make_webcodex_conversation},
                                        {dialects::executa::dialect(), {}, make_executa_conversation},
                                        {dialects::acp::dialect(), {}, make_acp_conversation}};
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
