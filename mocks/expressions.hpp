#pragma once

#include <string>
#include <string_view>

#include "plugboard/dialects/config.hpp"
#include "plugboard/wire/json_view.hpp"

// The three kinds of expression in a script: values with ${...} in them, patterns, and bytes. Values stay JSON text
// throughout, so what is taken from a request goes back out byte for byte.
namespace plugboard::mocks {

using dialects::Config;

// The variables that a step can see.
class Scope {
 public:
  virtual ~Scope() = default;
  // JSON, or absent.
  [[nodiscard]] virtual wire::JsonView variable(std::string_view name) const = 0;
  [[nodiscard]] virtual wire::JsonView state(std::string_view name) const = 0;
  // The scope of the step that delivered this message, if one did.
  [[nodiscard]] virtual const Scope* outer() const = 0;
};

// Compact JSON, or empty if the whole value is a reference to something absent.
std::string evaluate(wire::JsonView value, const Scope& scope);
// `text` with each reference replaced by its text.
std::string interpolate(std::string_view text, const Scope& scope);
// A string, {"hex": ...}, {"repeat": n, "text": ...}, or an array of these.
std::string evaluate_bytes(wire::JsonView bytes, const Scope& scope);

// An object matches one that has at least its members, and an array one that starts with its elements.
bool matches(wire::JsonView pattern, wire::JsonView value);
// `condition` is an object of paths and the patterns that they must match. Its references are read in `own`.
bool holds(wire::JsonView condition, const Scope& subject, const Scope& own);
// What `condition` found instead, for a message.
std::string explain_mismatch(wire::JsonView condition, const Scope& scope);
bool matches_glob(const std::string& glob, const std::string& text);

// These throw ConfigError for a mistake that can be seen before the script runs.
void check_value(const Config& value);
void check_bytes(const Config& bytes);
void check_pattern(const Config& pattern);
void check_condition(const Config& condition);

}  // namespace plugboard::mocks
