#include "plugboard/conformance/rules/executa/description.hpp"

#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/manifest_advice.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::executa {
namespace {

using transcript::with_member;
using wire::JsonView;

// A parameter is its own schema, but for how it states an array's elements.
std::string schema_of(JsonView parameter) {
  const auto [type, items, items_type, choices] = parameter.pick("type", "items", "items_type", "enum");
  if (!type.equals("array")) return std::string(parameter.raw());
  std::string element = items.is_object()
                            ? std::string(items.raw())
                            : wire::ObjectWriter().json("type", items_type.raw_or(R"("string")")).finish();
  if (choices.is_array()) element = with_member(JsonView(element), "enum", choices.raw());
  return with_member(JsonView(with_member(parameter, "enum", "")), "items", element);
}

// A tool's description often lists a parameter's values, as in "Use 'action' to select: start | stop".
std::string with_words_of_tool(JsonView parameter, JsonView tool) {
  const std::string about_tool = tool["description"].string();
  const std::size_t mention = about_tool.find(parameter["name"].string());
  if (mention == std::string::npos) return std::string(parameter.raw());
  return with_member(parameter, "description",
                     wire::json_string(parameter["description"].string() + ". " + about_tool.substr(mention)));
}

// Nothing if a parameter has no name or no known type.
std::optional<std::string> input_schema_of(JsonView tool) {
  const auto [parameters, snake_case, camel_case] = tool.pick("parameters", "input_schema", "inputSchema");
  // The host takes none of these, but they say what the tool expects.
  for (const JsonView schema : {parameters, snake_case, camel_case}) {
    if (schema.is_object() && parameters.elements().empty()) return with_member(schema, "type", R"("object")");
  }
  wire::ObjectWriter properties;
  wire::ArrayWriter required;
  for (const JsonView parameter : parameters.elements()) {
    if (parameter["name"].string().empty() || !spec::is_parameter_type(parameter["type"].string())) return std::nullopt;
    properties.json(parameter["name"].string(), schema_of(JsonView(with_words_of_tool(parameter, tool))));
    if (parameter["required"].raw() != "false" && !parameter["default"].has_value())
      required.json(parameter["name"].raw());
  }
  return wire::ObjectWriter()
      .string("type", "object")
      .json("properties", properties.finish())
      .json("required", required.finish())
      .finish();
}

void record_each_kind(Probe& plugin, const Message& response, const std::vector<wire::Finding>& faults) {
  std::map<std::string_view, std::size_t> counts;
  for (const wire::Finding& fault : faults) ++counts[fault.code];
  for (wire::Finding fault : faults) {
    if (counts[fault.code] > 1) fault.message += fmt::format(" (and {} more like it)", counts[fault.code] - 1);
    plugin.record({.finding = std::move(fault), .about = response.as_culprit()});
  }
}

}  // namespace

Description read_description(Probe& plugin, const Message& response) {
  JsonView manifest = response.result;
  std::vector<wire::Finding> faults = spec::Catalogue::find_faults(manifest);
  if (!faults.empty() && faults.front().code == spec::findings::kNotBare) {
    plugin.observe(faults.front(), response, manifest);
    if (!manifest["manifest"].is_object()) return {};
    manifest = manifest["manifest"];
    faults = spec::Catalogue::find_faults(manifest);
  }
  record_each_kind(plugin, response, faults);
  record_each_kind(plugin, response, advice_on(manifest));

  Description description{std::string(manifest.raw())};
  wire::ArrayWriter schemas;
  for (const JsonView tool : manifest["tools"].elements()) {
    const std::string name = tool["name"].string();
    if (name.empty() || description.tools.contains(name)) continue;
    if (const auto schema = input_schema_of(tool)) {
      description.tools.emplace(name, spec::Tool::read(tool));
      schemas.json(wire::ObjectWriter().string("name", name).json("inputSchema", *schema).finish());
    } else {
      common::declare_uncallable(plugin, name, "a parameter has no name, or no known type");
    }
  }
  description.schemas = schemas.finish();
  common::declare_tools(plugin, JsonView(description.schemas));
  return description;
}

}  // namespace plugboard::conformance::executa
