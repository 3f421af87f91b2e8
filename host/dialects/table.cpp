#include <array>

#include "dialect_headers.inc"
#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects {

std::span<const Dialect* const> all_dialects() {
  static const std::array table{
#include "dialects.inc"
  };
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
