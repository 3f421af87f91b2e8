#include "plugboard/dialects/executa/catalogue.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::executa {
namespace {

using wire::Finding;
using wire::JsonView;
using wire::ObjectWriter;

Finding wrong(std::string_view code, std::string_view place, std::string_view expected, JsonView value) {
  return {code, fmt::format("in the result of describe, {} must be {}, but is {}", place, expected, describe(value)),
          std::nullopt, value.is_object() ? "object" : ""};
}

void check_parameter(JsonView parameter, const std::string& place, std::vector<Finding>& faults) {
  const auto [name, type, description] = parameter.pick("name", "type", "description");
  if (name.string().empty()) {
    faults.push_back(wrong(findings::kParameterShape, place + ".name", "a non-empty string", name));
  } else if (!is_parameter_type(type.string())) {
    faults.push_back(
        wrong(findings::kParameterShape, place + ".type", "string, integer, number, boolean, array or object", type));
  }
  if (parameter.is_object() && !description.is_string())
    faults.push_back(wrong(findings::kParameterDescription, place + ".description", "a string", description));
}

void check_tool(JsonView tool, const std::string& place, std::vector<Finding>& faults) {
  const auto [name, description, parameters] = tool.pick("name", "description", "parameters");
  if (name.string().empty()) faults.push_back(wrong(findings::kToolName, place + ".name", "a non-empty string", name));
  if (tool.is_object() && !description.is_string())
    faults.push_back(wrong(findings::kToolDescription, place + ".description", "a string", description));
  if (parameters.has_value() && !parameters.is_array()) {
    faults.push_back(
        wrong(findings::kParametersNotArray, place + ".parameters", "an array, not a JSON Schema", parameters));
  }
  std::size_t index = 0;
  for (const JsonView parameter : parameters.elements())
    check_parameter(parameter, fmt::format("{}.parameters[{}]", place, index++), faults);
}

std::string schema_of_items(JsonView parameter) {
  const auto [items, items_type] = parameter.pick("items", "items_type");
  if (items.is_object()) return std::string(items.raw());
  return ObjectWriter().string("type", items_type.is_string() ? items_type.string() : "string").finish();
}

std::string schema_of_parameter(JsonView parameter) {
  ObjectWriter schema;
  for (const std::string_view key : {"type", "description", "enum", "default"}) {
    if (parameter[key].has_value()) schema.json(key, parameter[key].raw());
  }
  if (parameter["type"].equals("array")) schema.json("items", schema_of_items(parameter));
  return schema.finish();
}

std::string listing_of(JsonView tool) {
  ObjectWriter properties;
  wire::ArrayWriter required;
  for (const JsonView parameter : tool["parameters"].elements()) {
    properties.json(parameter["name"].string(), schema_of_parameter(parameter));
    if (parameter["required"].raw() != "false" && !parameter["default"].has_value())
      required.json(parameter["name"].raw());
  }
  return ObjectWriter()
      .json("name", tool["name"].raw())
      .json("description", tool["description"].raw())
      .json("inputSchema", ObjectWriter()
                               .string("type", "object")
                               .json("properties", properties.finish())
                               .json("required", required.finish())
                               .finish())
      .finish();
}

}  // namespace

bool is_parameter_type(std::string_view name) {
  constexpr std::string_view kTypes[] = {"string", "integer", "number", "boolean", "array", "object"};
  return std::ranges::count(kTypes, name) > 0;
}

Tool Tool::read(JsonView definition) {
  Tool tool;
  if (const double seconds = definition["timeout"].number().value_or(0); seconds > 0) {
    tool.timeout = from_seconds(std::min(seconds, kMaxSeconds));
  }
  for (const JsonView parameter : definition["parameters"].elements()) {
    if (parameter["default"].has_value()) tool.defaults.emplace(parameter["name"].string(), parameter["default"].raw());
  }
  return tool;
}

std::string Tool::with_defaults(JsonView arguments) const {
  std::set<std::string> given;
  for (const wire::JsonMember& member : arguments.members()) given.insert(member.key.string());
  ObjectWriter missing;
  for (const auto& [name, value] : defaults) {
    if (!given.contains(name)) missing.json(name, value);
  }
  // Spliced as text, so that the caller's keys are not rewritten.
  std::string filled = wire::compact(arguments.raw());
  std::string added = missing.finish();
  if (filled == "{}") return added;
  if (added == "{}") return filled;
  filled.back() = ',';
  return filled.append(added, 1);
}

std::vector<Finding> Catalogue::find_faults(JsonView manifest) {
  const auto [version, tools, nested] = manifest.pick("version", "tools", "manifest");
  if (!manifest.is_object()) return {wrong(findings::kNotBare, "the manifest", "an object", manifest)};
  if (nested.is_object() && !tools.present())
    return {{findings::kNotBare, R"(the result of describe must be the manifest itself, not nested under "manifest")",
             std::nullopt, "nested"}};
  std::vector<Finding> faults;
  if (!version.is_string()) faults.push_back(wrong(findings::kNoVersion, "version", "a string", version));
  if (tools.elements().empty())
    faults.push_back(wrong(findings::kNoTools, "tools", "an array of at least one tool", tools));
  std::set<std::string> names;
  std::size_t index = 0;
  for (const JsonView tool : tools.elements()) {
    const std::string place = fmt::format("tools[{}]", index++);
    check_tool(tool, place, faults);
    if (const JsonView name = tool["name"]; !name.string().empty() && !names.insert(name.string()).second)
      faults.push_back(wrong(findings::kToolName, place + ".name", "unique", name));
  }
  return faults;
}

std::variant<Catalogue, Finding> Catalogue::read(JsonView manifest) {
  if (std::vector<Finding> faults = find_faults(manifest); !faults.empty()) return std::move(faults.front());
  const auto [tools, credentials] = manifest.pick("tools", "credentials");
  Catalogue catalogue;
  std::map<std::string, std::string> listings;
  for (const JsonView tool : tools.elements()) {
    listings.emplace(tool["name"].string(), listing_of(tool));
    catalogue.tools.emplace(tool["name"].string(), Tool::read(tool));
  }
  wire::ArrayWriter sorted;
  for (const auto& [name, listing] : listings) sorted.json(listing);
  catalogue.json = sorted.finish();
  for (const JsonView credential : credentials.elements()) catalogue.credentials.push_back(credential["name"].string());
  return catalogue;
}

}  // namespace plugboard::dialects::executa
