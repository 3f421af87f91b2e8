#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plugboard/conformance/rules/common/shapes.hpp"
#include "plugboard/conformance/subject.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::conformance::acp {

using common::ShapeFault;

// `shape` is a method, a space, and "params" or "result". One that ACP does not define has no faults.
std::vector<ShapeFault> check_shape(const std::string& shape, wire::JsonView value);
bool has_shape(const std::string& shape);

// The finding for each kind of fault.
struct ShapeCodes {
  std::string_view mismatch, custom_member, relative_path;
};
void observe_faults(Subject& subject, const Message& message, const std::vector<ShapeFault>& faults, ShapeCodes codes);

}  // namespace plugboard::conformance::acp
