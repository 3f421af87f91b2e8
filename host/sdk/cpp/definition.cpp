#include "plugboard/sdk/definition.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/process/paths.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/schema.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
namespace {

const char* name_of(Type type) {
  // In the order of Type.
  constexpr const char* kNames[] = {"string", "integer", "number", "boolean", "array", "object"};
  return kNames[static_cast<int>(type)];
}

Json schema_of(const std::vector<Parameter>& parameters) {
  Json schema{{"type", "object"}, {"properties", Json::object()}};
  for (const Parameter& parameter : parameters) {
    if (parameter.name.empty() || schema["properties"].contains(parameter.name))
      throw std::invalid_argument("each parameter needs a name of its own");
    Json& property = schema["properties"][parameter.name];
    property = {{"type", name_of(parameter.type)}, {"description", parameter.description}};
    if (parameter.type == Type::array) property["items"] = {{"type", name_of(parameter.item_type)}};
    if (!parameter.choices.empty()) property["enum"] = parameter.choices;
    if (parameter.default_value.is_null()) {
      if (parameter.required) schema["required"].push_back(parameter.name);
      continue;
    }
    if (const auto mismatch =
            wire::find_mismatch(property, parameter.default_value, "the default of " + parameter.name))
      throw std::invalid_argument(*mismatch);
    // Not every dialect has a keyword for it.
    property["description"] = fmt::format("{} (default: {})", parameter.description, to_text(parameter.default_value));
  }
  return schema;
}

// Arguments are an object in every dialect.
Json with_properties(Json schema) {
  if (!schema.is_object() || wire::find_mismatch({{"type", schema.value("type", Json())}}, Json::object(), ""))
    throw std::invalid_argument("its input_schema must be the schema of an object");
  if (!schema.contains("properties")) schema["properties"] = Json::object();
  if (!schema["properties"].is_object())
    throw std::invalid_argument("the properties of its input_schema must be an object");
  return schema;
}

}  // namespace

Json RegisteredTool::checked(Json arguments) const {
  if (arguments.is_null()) arguments = Json::object();
  if (arguments.is_object()) {
    // Models often write null for what they mean to leave out.
    for (const auto& [key, property] : schema["properties"].items()) {
      const bool is_null = arguments.contains(key) && arguments[key].is_null();
      if (is_null && wire::find_mismatch(property, nullptr, key)) arguments.erase(key);
    }
    for (const Parameter& parameter : parameters) {
      if (!parameter.default_value.is_null()) arguments.emplace(parameter.name, parameter.default_value);
    }
  }
  if (const auto mismatch = wire::find_mismatch(schema, arguments, "arguments")) throw InvalidArguments(*mismatch);
  return arguments;
}

void Definition::add(Tool tool) {
  const std::string name = tool.name;
  try {
    if (name.empty() || wire::printable(name) != name)
      throw std::invalid_argument("a name must be UTF-8 text, not empty and without control characters");
    if (tools.contains(name)) throw std::invalid_argument("two tools are named " + wire::quote(name));
    if (!tool.handler) throw std::invalid_argument("it has no handler");
    if (!tool.input_schema.is_null() && !tool.parameters.empty())
      throw std::invalid_argument("it has both parameters and an input_schema");
    if (process::has_folder(tool.file_transport.prefix))
      throw std::invalid_argument("the prefix of its files has a slash");
    if (!tool.annotations.is_null() && !tool.annotations.is_object())
      throw std::invalid_argument("annotations must be an object");
    Json schema = tool.input_schema.is_null() ? schema_of(tool.parameters) : with_properties(tool.input_schema);
    for (const auto& [key, property] : schema["properties"].items()) {
      const auto is_this = [&parameter = key](const Credential& credential) {
        return boost::iequals(credential.name, parameter);
      };
      if (std::ranges::any_of(info.credentials, is_this))
        throw std::invalid_argument(fmt::format("its parameter {} is a credential, which a model must not see", key));
    }
    tools.emplace(name, RegisteredTool{std::move(tool), std::move(schema)});
  } catch (const std::invalid_argument& problem) {
    throw std::invalid_argument(fmt::format("cannot add the tool {}: {}", wire::quote(name), problem.what()));
  }
}

const RegisteredTool* Definition::find(const std::string& name) const {
  const auto found = tools.find(name);
  return found == tools.end() ? nullptr : &found->second;
}

}  // namespace plugboard::sdk
