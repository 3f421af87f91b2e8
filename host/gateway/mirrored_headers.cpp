#include "plugboard/gateway/mirrored_headers.hpp"

#include <fmt/core.h>

#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

void collect_mirrored(wire::JsonView schema, std::vector<std::string>& path, std::vector<MirroredArgument>& found) {
  constexpr std::size_t kMaxDepth = 16;
  for (const auto& [name, property] : schema["properties"].members()) {
    path.push_back(name.string());
    if (const wire::JsonView header = property["x-mcp-header"]; header.is_string())
      found.push_back({"Mcp-Param-" + header.string(), path});
    if (path.size() < kMaxDepth) collect_mirrored(property, path, found);
    path.pop_back();
  }
}

std::optional<std::string> decoded_header(std::string_view header) {
  constexpr std::string_view kOpening = "=?base64?";
  constexpr std::string_view kClosing = "?=";
  constexpr std::size_t kFrame = kOpening.size() + kClosing.size();
  if (header.size() < kFrame || !header.starts_with(kOpening) || !header.ends_with(kClosing))
    return std::string(header);
  return wire::from_base64(header.substr(kOpening.size(), header.size() - kFrame));
}

bool header_repeats(const std::string& text, wire::JsonView value) {
  if (value.is_string()) return value.equals(text);
  return text == value.raw() || (value.number() && value.number() == wire::view_if_valid(text).number());
}

}  // namespace

std::vector<MirroredArgument> mirrored_arguments(wire::JsonView input_schema) {
  std::vector<MirroredArgument> found;
  std::vector<std::string> path;
  collect_mirrored(input_schema, path, found);
  return found;
}

std::optional<std::string> find_header_mismatch(std::string_view name, std::optional<std::string_view> header,
                                                wire::JsonView value) {
  if (!header && !value.has_value()) return std::nullopt;
  if (!header) return fmt::format("the header {} is missing; it must be {}", name, describe(value));
  const auto text = decoded_header(*header);
  if (!text) return fmt::format("the header {} is not valid base64", name);
  if (value.has_value() && header_repeats(*text, value)) return std::nullopt;
  return fmt::format("the header {} is {}, but in the body that is {}", name, wire::quote(*text), describe(value));
}

}  // namespace plugboard::gateway
