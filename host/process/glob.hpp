#pragma once

#include <string>

namespace plugboard::process {

// As in a shell, but `*` also takes slashes.
bool matches_glob(const std::string& glob, const std::string& text);

}  // namespace plugboard::process
