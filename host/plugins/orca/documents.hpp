#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "plugboard/orca/failure.hpp"

// Orca's replies differ from version to version, so nothing here minds a member that is missing or of another type.
namespace plugboard::orca {

// Nothing if it is not JSON. A byte order mark is ignored, and half a surrogate pair becomes U+FFFD.
std::optional<Json> parse_document(std::string_view text);

// The value at a path such as "worker.state", or null.
const Json& at(const Json& json, std::string_view path);
// The first of these that is not null.
const Json& first_of(const Json& json, std::initializer_list<std::string_view> paths);

bool is_one_of(const Json& value, std::initializer_list<const char*> words);
// A string that is not empty.
bool is_text(const Json& value);
// A string as it is, and anything else as JSON.
std::string in_words(const Json& value);

}  // namespace plugboard::orca
