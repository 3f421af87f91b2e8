#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance::acp {

struct ShapeFault {
  enum class Kind { mismatch, custom_member, relative_path } kind;
  std::string message;
  wire::JsonView place;
};

// `shape` is a method, a space, and "params" or "result". One that ACP does not define has no faults.
std::vector<ShapeFault> check_shape(const std::string& shape, wire::JsonView value);
bool has_shape(const std::string& shape);

}  // namespace plugboard::conformance::acp
