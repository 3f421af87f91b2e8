#pragma once

#include <string_view>

#include "plugboard/process/environment.hpp"

// They compare names as this system does.
namespace plugboard::process {

inline bool is_same_variable(std::string_view left, std::string_view right) {
  return !VariableOrder()(left, right) && !VariableOrder()(right, left);
}

inline bool variable_starts_with(std::string_view name, std::string_view prefix) {
  return is_same_variable(name.substr(0, prefix.size()), prefix);
}

}  // namespace plugboard::process
