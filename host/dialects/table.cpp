#include <array>

#include "plugboard/dialects/acp/dialect.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/ora/dialect.hpp"
#include "plugboard/dialects/ora_ipc/dialect.hpp"
#include "plugboard/dialects/webcodex/dialect.hpp"

namespace plugboard::dialects {

std::span<const Dialect* const> all_dialects() {
  static const std::array table{&ora::dialect(), &executa::dialect(), &ora_ipc::dialect(), &webcodex::dialect(),
                                &acp::dialect()};
  return table;
}

std::vector<std::string_view> dialect_names() {
  std::vector<std::string_view> names;
  for (const Dialect* dialect : all_dialects()) names.push_back(dialect->name);
  return names;
}

const Dialect* find_dialect(std::string_view name) {
  for (const Dialect* dialect : all_dialects()) {
    if (dialect->name == name) return dialect;
  }
  return nullptr;
}

}  // namespace plugboard::dialects
