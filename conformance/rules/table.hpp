#pragma once

#include <span>

#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance {

std::span<const Suite> all_suites();
// Throws CannotRun.
const Suite& suite_named(std::string_view name);
inline const Suite& suite_for(const dialects::Dialect& dialect) { return suite_named(dialect.name); }

}  // namespace plugboard::conformance
