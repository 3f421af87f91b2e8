#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "plugboard/process/event_loop.hpp"
#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"

namespace plugboard::dialects::executa {

namespace findings {
inline constexpr std::string_view kNotBare = "describe/bare-manifest";
inline constexpr std::string_view kNoVersion = "describe/version";
inline constexpr std::string_view kNoTools = "describe/has-tools";
inline constexpr std::string_view kToolName = "describe/tool-name";
inline constexpr std::string_view kToolDescription = "describe/tool-description";
inline constexpr std::string_view kParametersNotArray = "describe/parameters-array";
inline constexpr std::string_view kParameterShape = "describe/parameter-name-and-type";
inline constexpr std::string_view kParameterDescription = "describe/parameter-description";
}  // namespace findings

bool is_parameter_type(std::string_view name);

struct Tool {
  std::optional<Duration> timeout;
  std::map<std::string, std::string> defaults = {};  // JSON, by parameter.

  static Tool read(wire::JsonView definition);
  // `arguments`, with the defaults of the parameters that it leaves out.
  [[nodiscard]] std::string with_defaults(wire::JsonView arguments) const;
};

// What a plugin's `describe` says.
struct Catalogue {
  std::map<std::string, Tool> tools;
  std::vector<std::string> credentials;  // Their names.
  std::string json = "[]";               // The tools, with their parameters as a JSON Schema.

  // The finding is the first reason for which the official host would drop the plugin.
  static std::variant<Catalogue, wire::Finding> read(wire::JsonView manifest);
  // All such reasons.
  static std::vector<wire::Finding> find_faults(wire::JsonView manifest);
};

}  // namespace plugboard::dialects::executa
