#include "plugboard/conformance/rule.hpp"

namespace plugboard::conformance {

std::string_view to_string(Level level) {
  switch (level) {
    case Level::must: return "must";
    case Level::should: return "should";
    case Level::info: break;
  }
  return "info";
}

std::string_view to_string(Status status) {
  switch (status) {
    case Status::pass: return "pass";
    case Status::fail: return "fail";
    case Status::skip: return "skip";
    case Status::blocked: break;
  }
  return "blocked";
}

std::string Revisions::describe() const {
  if (since == until) return std::string(since);
  if (since.empty()) return std::string(until) + " and earlier";
  return std::string(since) + (until.empty() ? " and later" : " to " + std::string(until));
}

Verdict pass() { return {}; }

Verdict fail(std::string message, std::optional<Evidence> evidence, Signs signs) {
  return {.status = Status::fail,
          .message = std::move(message),
          .evidence = std::move(evidence),
          .signs = std::move(signs)};
}

Verdict skip(std::string reason) { return {Status::skip, std::move(reason)}; }

Verdict gap(std::string reason) { return {.status = Status::skip, .message = std::move(reason), .is_gap = true}; }

Verdict expect(bool holds, std::string otherwise) { return holds ? pass() : fail(std::move(otherwise)); }

}  // namespace plugboard::conformance
