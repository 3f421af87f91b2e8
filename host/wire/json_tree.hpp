#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "plugboard/wire/json_view.hpp"

// Between JSON text and nlohmann/json's trees. They give what its `parse` and `dump` give, in less time, and do not
// refuse what plugins really send.
namespace plugboard::wire {

// Half a surrogate pair becomes U+FFFD, and an absent view null. Throws std::range_error for a number that no double
// holds.
nlohmann::json to_tree(JsonView json);

// Compact. Invalid UTF-8 becomes U+FFFD, and NaN null.
std::string to_text(const nlohmann::json& tree);

}  // namespace plugboard::wire
