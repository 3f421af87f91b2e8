#include <algorithm>
#include <sstream>

#include <toml++/toml.h>

#include "plugboard/dialects/config.hpp"
#include "plugboard/dialects/path_hint.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects {
namespace {

wire::TextPosition position_of(const toml::source_region& region) {
  return {std::max<std::size_t>(region.begin.line, 1), std::max<std::size_t>(region.begin.column, 1)};
}

void append(const toml::node& node, Config::Source& out) {
  out.positions[out.json.size()] = position_of(node.source());
  std::string_view separator;
  if (const auto* table = node.as_table()) {
    out.json += '{';
    for (const auto& [key, value] : *table) {
      out.json += std::exchange(separator, ",");
      out.positions[out.json.size()] = position_of(key.source());
      wire::append_json_string(out.json, key.str());
      out.json += ':';
      append(value, out);
    }
    out.json += '}';
  } else if (const auto* array = node.as_array()) {
    out.json += '[';
    for (const toml::node& element : *array) {
      out.json += std::exchange(separator, ",");
      append(element, out);
    }
    out.json += ']';
  } else if (const auto* text = node.as_string()) {
    wire::append_json_string(out.json, text->get());
  } else {
    // Dates, infinities and NaN come out as strings.
    std::ostringstream scalar;
    scalar << toml::json_formatter(node);
    out.json += scalar.str();
  }
}

}  // namespace

Config::Source toml_to_json(std::string_view text, const std::filesystem::path& file) {
  // Each dot may open a table, and toml++ walks tables recursively with no limit of its own.
  constexpr std::ptrdiff_t kMaxDots = 4096;
  if (std::ranges::count(text, '.') > kMaxDots) {
    throw ConfigError(
        file, fmt::format("the file has more than {} dots, the limit that keeps dotted keys from nesting without end",
                          kMaxDots));
  }
  Config::Source source{file, ""};
  try {
    append(toml::parse(text), source);
  } catch (const toml::parse_error& error) {
    const std::string_view hint = hint_about_path(text, error.source().begin.line);
    throw ConfigError(file, fmt::format("invalid TOML: {}{}", wire::printable(error.description()), hint),
                      position_of(error.source()));
  }
  return source;
}

}  // namespace plugboard::dialects
