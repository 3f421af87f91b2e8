#pragma once

#include <filesystem>

namespace plugboard::process {

// A copy of the mock that finds this file runs it, and is no mock itself. See scripts.hpp.
inline std::filesystem::path script_beside(std::filesystem::path program) { return program += ".script"; }

}  // namespace plugboard::process
