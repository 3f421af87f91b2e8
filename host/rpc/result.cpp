#include "plugboard/rpc/result.hpp"

namespace plugboard {

std::string_view to_string(Outcome outcome) {
  switch (outcome) {
    case Outcome::completed: return "completed";
    case Outcome::not_started: return "not_started";
    case Outcome::outcome_unknown: break;
  }
  return "outcome_unknown";
}

Failure Failure::with(Outcome what_became) const {
  Failure copy = *this;
  copy.outcome = what_became;
  return copy;
}

Failure refusal(FailureKind kind, std::string_view code, std::string message) {
  return {kind, std::string(code), std::move(message), Outcome::not_started};
}

Failure invalid_request(std::string message) {
  return refusal(FailureKind::bad_request, failure_codes::kInvalidRequest, std::move(message));
}

}  // namespace plugboard
