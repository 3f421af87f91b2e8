#pragma once

#include <string_view>

namespace plugboard::dialects {

// For an error of syntax in that line of JSON or TOML: advice if it has a path such as "D:\tools", or else nothing.
inline std::string_view hint_about_path(std::string_view text, std::size_t line) {
  for (std::size_t skipped = 1; skipped < line; ++skipped) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(0, text.find('\n'));
  for (std::size_t at = text.find(":\\", 2); at != std::string_view::npos; at = text.find(":\\", at + 1)) {
    if (text[at - 2] == '"' && !text.substr(at + 2).starts_with('\\'))
      return "; between double quotes, write each \\ of a path twice, or use /";
  }
  return "";
}

}  // namespace plugboard::dialects
