#pragma once

#include <array>
#include <cstdint>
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

// By its last two letters alone, since the host asks this of each string that it sends. If false, it has no secrecy.
inline bool may_be_secret_name(std::string_view name) {
  // Of a letter these five bits are the same in either case.
  constexpr auto kPlace = [](char letter) { return letter & 31; };
  static constexpr auto kLettersBefore = [kPlace] {
    std::array<std::uint32_t, 32> before{};
    // Those of the endings that `secrecy_of` knows.
    for (const std::string_view ending : {"rd", "wd", "ie", "se", "et", "ey", "en", "on"})
      before[kPlace(ending[1])] |= 1U << kPlace(ending[0]) | 1U << kPlace('_') | 1U << kPlace('-');
    return before;
  }();
  return name.size() >= 2 && (kLettersBefore[kPlace(name.back())] >> kPlace(name[name.size() - 2]) & 1) != 0;
}

// In any text: broken JSON, what Python or Node prints of an object, headers, NAME=VALUE, --name VALUE, and the
// password of a URL.
Spans find_named_secrets(std::string_view text, Secrecy least = Secrecy::likely);

}  // namespace plugboard::process
