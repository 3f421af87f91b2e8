#pragma once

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
// A cheap look at its first thousand strings. If false, none of them is likely to name a secret.
bool mentions_a_secret(wire::JsonView json);

}  // namespace plugboard::rpc
