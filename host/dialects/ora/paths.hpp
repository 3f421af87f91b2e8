#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plugboard::dialects::ora {

inline constexpr std::size_t kMaxPathBytes = 4096;

// The names in a plugin's relative path, or nothing if it could lead out of its folder, here or on Windows.
std::optional<std::vector<std::string>> safe_path(std::string_view path);

}  // namespace plugboard::dialects::ora
