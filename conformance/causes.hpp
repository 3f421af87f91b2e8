#pragma once

#include <span>

#include "plugboard/conformance/rule.hpp"

namespace plugboard::conformance {

// A cause that the way a conversation ended shows, whatever the rule.
struct GeneralCause {
  Ending ending;
  std::string_view text;
  std::string_view broken_by;
};
std::span<const GeneralCause> general_causes();

struct Advice {
  std::string_view cause;  // Empty if the run has shown none.
  std::string fix;
};
// For a failure of the rule.
Advice advice_on(const Rule& rule, const Verdict& failure);

}  // namespace plugboard::conformance
