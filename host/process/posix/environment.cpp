#include "plugboard/process/environment.hpp"

#include <cstdlib>
#include <stdexcept>

#include <unistd.h>

#include "plugboard/process/user_folders.hpp"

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

void unset_variable(const char* name) { ::unsetenv(name); }

std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);
  return value && *value ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> home_folder() { return variable("HOME"); }

std::filesystem::path state_folder(const char* own_variable, const std::string& name) {
  using std::filesystem::path;
  if (const auto given = variable(own_variable)) return *given;
  if (const path xdg = variable("XDG_STATE_HOME").value_or(""); xdg.is_absolute()) return xdg / "plugboard" / name;
  if (const auto home = home_folder()) return path(*home) / ".local/state/plugboard" / name;
  throw std::runtime_error(std::string("none of ") + own_variable + ", XDG_STATE_HOME and HOME is set");
}

}  // namespace plugboard::process
