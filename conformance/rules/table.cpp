#include "plugboard/conformance/rules/table.hpp"

#include <fmt/core.h>

#include "plugboard/conformance/rules/client/suite.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"
#include "plugboard/conformance/rules/mcp_client/suite.hpp"
#include "suite_headers.inc"

namespace plugboard::conformance {

std::span<const Suite> all_suites() {
  static const std::vector<Suite> table{
#include "suites.inc"
      host::suite(), client::suite(), mcp_client::suite()};
  return table;
}

const Suite& suite_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Suite& suite : all_suites()) {
    if (suite.name == name) return suite;
    names.push_back(suite.name);
  }
  throw CannotRun(fmt::format("there are no rules for {}{}", wire::quote(name), wire::suggest(name, names)));
}

}  // namespace plugboard::conformance
