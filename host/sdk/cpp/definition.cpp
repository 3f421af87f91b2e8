#include "plugboard/sdk/definition.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/dialects/webcodex/catalogue.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/dialects/webcodex/schema.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
namespace {

namespace webcodex = dialects::webcodex;

const char* name_of(Type type) {
  constexpr const char* kNames[] = {"string", "integer", "number", "boolean", "array", "object"};
  return kNames[static_cast<int>(type)];
}

Json schema_of(const std::vector<Parameter>& parameters) {
  Json schema{{"type", "object"}, {"properties", Json::object()}};
  for (const Parameter& parameter : parameters) {
    if (parameter.name.empty() || schema["properties"].contains(parameter.name))
      throw std::invalid_argument("each parameter needs a name of its own");
    Json& property = schema["properties"][parameter.name] = {{"type", name_of(parameter.type)},
                                                             {"description", parameter.description}};
    if (parameter.type == Type::array) property["items"] = {{"type", name_of(parameter.item_type)}};
    if (!parameter.choices.empty()) property["enum"] = parameter.choices;
    if (parameter.default_value.is_null()) {
      if (parameter.required) schema["required"].push_back(parameter.name);
      continue;
    }
    if (const auto mismatch =
            webcodex::find_mismatch(property, parameter.default_value, "the default of " + parameter.name))
      throw std::invalid_argument(*mismatch);
    // The profile has no keyword for it.
    property["description"] = fmt::format("{} (default: {})", parameter.description, to_text(parameter.default_value));
  }
  return schema;
}

bool is_required(const Json& schema, const std::string& name) {
  return std::ranges::count(schema.value("required", Json::array()), Json(name)) > 0;
}

// By the Runner's own checks, which are the strictest of any host.
void admit(const Json& list) {
  const std::string text = to_text(list);
  if (const auto finding = wire::scan(text)) throw std::invalid_argument(finding->message);
  const auto admitted = webcodex::Catalogue::admit(wire::JsonView(text));
  if (const auto* rejection = std::get_if<webcodex::Rejection>(&admitted))
    throw std::invalid_argument(rejection->finding.message);
  constexpr std::size_t kEnvelopeBytes = 64;
  if (text.size() + kEnvelopeBytes > webcodex::host_protocol().max_message_bytes)
    throw std::invalid_argument("the list of tools would be over 1 MiB");
}

}  // namespace

Json RegisteredTool::checked(Json arguments) const {
  if (arguments.is_null()) arguments = Json::object();
  if (arguments.is_object()) {
    // Models often write null for what they mean to leave out.
    for (const auto& [key, property] : schema["properties"].items()) {
      if (arguments.contains(key) && arguments[key].is_null() && property["type"] != "null") arguments.erase(key);
    }
    for (const Parameter& parameter : parameters) {
      if (!parameter.default_value.is_null()) arguments.emplace(parameter.name, parameter.default_value);
    }
  }
  if (const auto mismatch = webcodex::find_mismatch(schema, arguments, "arguments")) throw InvalidArguments(*mismatch);
  return arguments;
}

Json RegisteredTool::as_webcodex_lists_it() const {
  Json listed{{"name", name}, {"description", description}, {"inputSchema", schema}};
  if (!title.empty()) listed["title"] = title;
  if (!output_schema.is_null()) listed["outputSchema"] = output_schema;
  if (!annotations.is_null()) listed["annotations"] = annotations;
  return listed;
}

Json RegisteredTool::as_executa_lists_it() const {
  Json listed{{"name", name}, {"description", description}, {"parameters", Json::array()}};
  if (timeout) listed["timeout"] = timeout->count();
  for (const auto& [key, property] : schema["properties"].items()) {
    if (property["type"] == "null") continue;
    Json parameter{{"name", key},
                   {"type", property["type"]},
                   {"description", property.value("description", "")},
                   {"required", is_required(schema, key)}};
    if (property["type"] == "array") parameter["items"] = property.value("items", Json{{"type", "string"}});
    if (property.contains("enum")) parameter["enum"] = property["enum"];
    const auto declared = std::ranges::find(parameters, key, &Parameter::name);
    if (declared != parameters.end() && !declared->default_value.is_null())
      parameter.update({{"default", declared->default_value}, {"description", declared->description}});
    listed["parameters"].push_back(std::move(parameter));
  }
  return listed;
}

void Definition::add(Tool tool) {
  const std::string name = tool.name;
  try {
    if (!tool.handler) throw std::invalid_argument("it has no handler");
    if (!tool.input_schema.is_null() && !tool.parameters.empty())
      throw std::invalid_argument("it has both parameters and an input_schema");
    if (tool.file_transport.prefix.find('/') != std::string::npos)
      throw std::invalid_argument("the prefix of its files has a slash");
    Json schema = tool.input_schema.is_null() ? schema_of(tool.parameters) : tool.input_schema;
    if (schema.is_object()) schema.emplace("properties", Json::object());
    RegisteredTool registered{std::move(tool), std::move(schema)};
    Json list = webcodex_list();
    list["tools"].push_back(registered.as_webcodex_lists_it());
    admit(list);
    for (const auto& [key, property] : registered.schema["properties"].items()) {
      const auto is_this = [&parameter = key](const Credential& credential) {
        return boost::iequals(credential.name, parameter);
      };
      if (std::ranges::any_of(info.credentials, is_this))
        throw std::invalid_argument(fmt::format("its parameter {} is a credential, which a model must not see", key));
    }
    tools.emplace(name, std::move(registered));
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(fmt::format("cannot add the tool {}: {}", wire::quote(name), problem.what()));
  }
}

const RegisteredTool* Definition::find(const std::string& name) const {
  const auto found = tools.find(name);
  return found == tools.end() ? nullptr : &found->second;
}

Json Definition::webcodex_list() const {
  Json list = Json::array();
  for (const auto& [name, tool] : tools) list.push_back(tool.as_webcodex_lists_it());
  return {{"tools", std::move(list)}};
}

}  // namespace plugboard::sdk
