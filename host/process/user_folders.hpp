#pragma once

#include <optional>
#include <string>

namespace plugboard::process {

// HOME, or USERPROFILE on Windows.
std::optional<std::string> home_folder();

}  // namespace plugboard::process
