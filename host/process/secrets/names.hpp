#pragma once

#include <string_view>

#include "plugboard/process/secrets/span.hpp"

// Secrets that are known by the name in front of them.
namespace plugboard::process {

// How well a name tells a secret.
enum class Secrecy {
  none,
  unlikely,  // It ends as a secret's does, and is plain data as a rule: sort_key, next_page_token.
  likely,    // OPENAI_KEY
  sure,      // api_key, access_token, password
};
Secrecy secrecy_of(std::string_view name);

// In any text: broken JSON, what Python or Node prints of an object, headers, NAME=VALUE, --name VALUE, and the
// password of a URL.
Spans find_named_secrets(std::string_view text, Secrecy least = Secrecy::likely);

}  // namespace plugboard::process
