#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects::acp {

// Thrown while an agent's request is served, and becomes its answer.
class RequestError : public std::runtime_error {
 public:
  RequestError(std::int64_t error_code, const std::string& message) : std::runtime_error(message), code(error_code) {}
  explicit RequestError(const std::string& message) : RequestError(wire::error_codes::kInvalidParams, message) {}

  std::int64_t code;
};

// A string that the system can take, so one without NUL.
inline std::string argument_from(std::string_view name, wire::JsonView value) {
  std::string text = value.string();
  if (!value.is_string() || text.find('\0') != std::string::npos)
    throw RequestError(must_be(name, "a string without NUL", value));
  return text;
}

inline std::size_t count_from(std::string_view name, wire::JsonView value, std::size_t if_absent) {
  if (!value.has_value()) return if_absent;
  if (value.integer().value_or(-1) < 0) throw RequestError(must_be(name, "a whole number from 0", value));
  return static_cast<std::size_t>(*value.integer());
}

}  // namespace plugboard::dialects::acp
