#include "plugboard/process/environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace plugboard::process {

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

std::filesystem::path state_folder(const char* own_variable, const std::string& name) {
  using std::filesystem::path;
  if (const auto given = variable(own_variable)) return *given;
  if (const path xdg = variable("XDG_STATE_HOME").value_or(""); xdg.is_absolute()) return xdg / "plugboard" / name;
  if (const auto home = variable("HOME")) return path(*home) / ".local/state/plugboard" / name;
  throw std::runtime_error(std::string("none of ") + own_variable + ", XDG_STATE_HOME and HOME is set");
}

}  // namespace plugboard::process
