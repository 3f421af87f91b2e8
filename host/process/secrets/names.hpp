#pragma once

#include <string_view>

#include "plugboard/process/secrets/span.hpp"

// Secrets that are known by the name in front of them.
namespace plugboard::process {

using NameTest = bool (*)(std::string_view name);

// Such as access_token, and also sort_key.
bool may_name_a_secret(std::string_view name);
// Leaves out keys and tokens that are plain data as a rule, such as sort_key and next_page_token.
bool surely_names_a_secret(std::string_view name);

// In any text: broken JSON, what Python or Node prints of an object, headers, NAME=VALUE, and the password of a URL.
Spans find_named_secrets(std::string_view text, NameTest is_secret = may_name_a_secret);

}  // namespace plugboard::process
