#include "plugboard/process/environment.hpp"

#include <algorithm>

#include "plugboard/process/variable_names.hpp"

namespace plugboard::process {

Environment inherited_environment(const std::optional<std::vector<std::string>>& only) {
  Environment environment = own_environment();
  std::erase_if(environment, [&](const auto& entry) {
    const auto is_its_name = [&](const std::string& name) { return is_same_variable(name, entry.first); };
    return variable_starts_with(entry.first, "PLUGBOARD_") || (only && std::ranges::none_of(*only, is_its_name));
  });
  return environment;
}

}  // namespace plugboard::process
