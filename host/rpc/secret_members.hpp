#pragma once

#include <string>
#include <vector>

#include "plugboard/process/secrets/names.hpp"
#include "plugboard/wire/json_view.hpp"

// Secrets in valid JSON, by the names of their members.
namespace plugboard::rpc {

struct SecretValue {
  wire::JsonView value;  // A string or a number.
  // It is only inside a secret member, or no string, and so may as well be "Bearer" or 3600.
  bool is_doubtful;
  process::Secrecy secrecy;  // Of its name.
};

// In the order in which they stand.
std::vector<SecretValue> find_secret_members(wire::JsonView json, process::Secrecy least);
// Those whose names, or names and values, leave little doubt. It is quick enough for every message that a host sends,
// since it goes on only if one of the first thousand strings is such a name.
std::vector<wire::JsonView> find_evident_secrets(wire::JsonView json);

inline constexpr std::size_t kMaxLearnedAtOnce = 1000;
std::string text_of_scalar(wire::JsonView value);

}  // namespace plugboard::rpc
