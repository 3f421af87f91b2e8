#pragma once

#include <optional>
#include <vector>

#include "plugboard/conformance/subject.hpp"

namespace plugboard::conformance {

// One rule's conversation, before it is weighed against the others. Credentials are redacted in all of it.
struct Attempt {
  Verdict verdict;
  std::string_view finding_code = {};  // Of the finding that decided it, if one did.
  bool failed_opening = false;
  bool passed_otherwise = false;  // Only that finding failed it, which may have nothing to do with the provocation.
  bool was_provoked = false;
  std::vector<Observation> normal_findings = {};
  Duration time = {};
  std::optional<transcript::Transcript> transcript = {};
};

// With a fresh process. Throws CannotRun.
Attempt attempt(const Rule& rule, const RunContext& run_context);

}  // namespace plugboard::conformance
