#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::process {

#ifdef _WIN32
// There the names of variables ignore case.
struct VariableOrder {
  using is_transparent = void;
  bool operator()(std::string_view left, std::string_view right) const;
};
#else
using VariableOrder = std::less<>;
#endif

using Environment = std::map<std::string, std::string, VariableOrder>;

Environment own_environment();

// What a plugin inherits: this process's environment without the PLUGBOARD_* variables, where the token and stored
// credentials live. With `only`, just the variables that it names.
Environment inherited_environment(const std::optional<std::vector<std::string>>& only = std::nullopt);

// The value of one of this process's variables. An empty one counts as unset.
std::optional<std::string> variable(const char* name);
void unset_variable(const char* name);

// The folder that `own_variable` names, or else plugboard/`name` in the user's XDG state directory, which on Windows
// is LOCALAPPDATA. Throws std::runtime_error if the environment has no home either.
std::filesystem::path state_folder(const char* own_variable, const std::string& name);

}  // namespace plugboard::process
