#include "plugboard/process/environment.hpp"

#include <algorithm>
#include <cstdlib>

#include <unistd.h>

namespace plugboard::process {

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

Environment inherited_environment(const std::optional<std::vector<std::string>>& only) {
  Environment environment = own_environment();
  std::erase_if(environment, [&](const auto& entry) {
    return entry.first.starts_with("PLUGBOARD_") || (only && std::ranges::find(*only, entry.first) == only->end());
  });
  return environment;
}

std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);
  return value && *value ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace plugboard::process
