#include "plugboard/conformance/reports/manual.hpp"

#include <map>

#include <fmt/core.h>

namespace plugboard::conformance {

std::string_view section_of_manual(std::string_view page, std::string_view heading) {
  static const std::map<std::string_view, std::string_view> pages{
#include "manual.inc"
  };
  const std::string_view text = pages.at(fmt::format("{}.md", page));
  const std::string heading_line = fmt::format("## {}\n", heading);
  const std::size_t start = text.find(heading_line);
  if (start == std::string_view::npos) return {};
  const std::string_view rest = text.substr(start + heading_line.size());
  return rest.substr(0, rest.find("\n## "));
}

}  // namespace plugboard::conformance
