#include "plugboard/dialects/ora/paths.hpp"

#include <algorithm>
#include <cctype>

namespace plugboard::dialects::ora {
namespace {

constexpr std::size_t kMaxPathNames = 128;

bool is_device_name(std::string_view name) {
  std::string stem(name.substr(0, name.find('.')));
  std::ranges::transform(stem, stem.begin(), [](unsigned char c) { return std::toupper(c); });
  const bool is_numbered =
      stem.size() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT")) && stem[3] >= '1' && stem[3] <= '9';
  return is_numbered || stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL";
}

}  // namespace

std::optional<std::vector<std::string>> safe_path(std::string_view path) {
  const bool has_drive = path.size() >= 2 && path[1] == ':' && std::isalpha(static_cast<unsigned char>(path[0]));
  if (has_drive || path.starts_with('/') || path.starts_with('\\') || path.size() > kMaxPathBytes) return std::nullopt;
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find_first_of("/\\"));
    path.remove_prefix(std::min(path.size(), name.size() + 1));
    if (name == ".." || name.find('\0') != std::string_view::npos || is_device_name(name)) return std::nullopt;
    if (!name.empty() && name != ".") names.emplace_back(name);
  }
  return names.size() <= kMaxPathNames ? std::optional(std::move(names)) : std::nullopt;
}

}  // namespace plugboard::dialects::ora
