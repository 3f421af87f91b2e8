#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/conformance/rules/mcp/tool_audit.hpp"

// What MCP allows, and some client or model refuses. One such tool can fail a whole request to the model.
namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

constexpr std::string_view kTooManyTools = "portable/tool-count";
constexpr std::size_t kMostTools = 128;

using SchemaTest = JsonView (*)(JsonView schema);

// The first place that `test` gives for the schema, or for one inside it.
JsonView find_in_schema(JsonView schema, SchemaTest test) {
  if (const JsonView found = test(schema); found.present()) return found;
  std::vector<JsonView> inner;
  for (const auto& [key, value] : schema.members()) {
    const std::string keyword = key.string();
    if (keyword == "properties" || keyword == "$defs" || keyword == "definitions") {
      for (const auto& [name, member] : value.members()) inner.push_back(member);
    } else if (keyword == "anyOf" || keyword == "oneOf" || keyword == "allOf" || keyword == "prefixItems") {
      std::ranges::copy(value.elements(), std::back_inserter(inner));
    } else if (keyword == "items" || keyword == "additionalProperties") {
      inner.push_back(value);
    }
  }
  for (const JsonView each : inner) {
    if (const JsonView found = find_in_schema(each, test); found.present()) return found;
  }
  return {};
}

JsonView place_if(bool holds, JsonView place) { return holds ? place : JsonView(); }

JsonView array_without_items(JsonView schema) {
  const JsonView type = schema["type"];
  const bool is_array =
      type.equals("array") || std::ranges::any_of(type.elements(), [](JsonView each) { return each.equals("array"); });
  return place_if(is_array && !schema["items"].present(), schema);
}

JsonView enum_of_other_types(JsonView schema) {
  return place_if(!std::ranges::all_of(schema["enum"].elements(), &JsonView::is_string), schema["enum"]);
}

JsonView boolean_property(JsonView schema) {
  for (const auto& [name, property] : schema["properties"].members()) {
    if (property.is_boolean()) return property;
  }
  return {};
}

JsonView odd_property_name(JsonView schema) {
  constexpr std::size_t kLongestName = 64;
  for (const auto& [key, property] : schema["properties"].members()) {
    if (!is_plain_name(key.string(), kLongestName)) return key;
  }
  return {};
}

struct ListedTool {
  JsonView name, description, input, output;
  std::string server;
};

struct Hazard {
  std::string_view id;
  std::string_view requirement;
  std::string_view found;  // What a tool has, and who refuses it.
  std::string_view usual_cause;
  std::string_view fix;
  std::string_view broken_by;
  JsonView (*find)(const ListedTool& tool);
};

const Hazard kHazards[] = {
    {.id = "portable/name-characters",
     .requirement = "a tool's name has only A-Z a-z 0-9 _ -, as the Anthropic API demands",
     .found = "a character in the name that the Anthropic API refuses, unless the client replaces it",
     .usual_cause = "a dot groups the tools, as MCP allows",
     .fix = "put _ in its place",
     .broken_by = "dotted-name",
     .find =
         [](const ListedTool& tool) { return place_if(tool.name.string().find('.') != std::string::npos, tool.name); }},
    {.id = "portable/name-length",
     .requirement = "a tool's name, with a client's prefix, fits OpenAI's 64 characters and Cursor's 60",
     .found = "a name that, with the server's name in front, is over OpenAI's limit of 64 characters or Cursor's of 60",
     .usual_cause = "the name is made from a path of an API",
     .fix = "shorten it, since clients add a prefix such as mcp__SERVER__",
     .broken_by = "long-name",
     .find =
         [](const ListedTool& tool) {
           return place_if(fmt::format("mcp__{}__{}", tool.server, tool.name.string()).size() > 64, tool.name);
         }},
    {.id = "portable/root-combinator",
     .requirement = "an inputSchema has no anyOf, oneOf or allOf at its root, which the Anthropic API refuses",
     .found = "anyOf, oneOf or allOf at the root of the inputSchema, which the Anthropic API refuses",
     .usual_cause = "the arguments are a union (TypeScript: z.union; Python: a Union of models)",
     .fix = "make one flat object with optional properties, or put the union under a property",
     .broken_by = "root-any-of",
     .find =
         [](const ListedTool& tool) {
           const auto keywords = tool.input.pick("anyOf", "oneOf", "allOf");
           const auto* const found = std::ranges::find_if(keywords, &JsonView::present);
           return found == keywords.end() ? JsonView() : *found;
         }},
    {.id = "portable/array-items",
     .requirement = "each array in an inputSchema has items, without which VS Code and OpenAI refuse it",
     .found = R"(an array with no "items", which VS Code and OpenAI refuse)",
     .usual_cause = "the type of its elements is left open",
     .fix = "give it items (TypeScript: z.array(z.string()); Python: list[str] in place of list or tuple)",
     .broken_by = "array-without-items",
     .find = [](const ListedTool& tool) { return find_in_schema(tool.input, array_without_items); }},
    {.id = "portable/root-properties",
     .requirement = "an inputSchema has properties, without which OpenAI refuses it",
     .found = R"(no "properties" in the inputSchema, which OpenAI refuses)",
     .usual_cause = "the tool takes no arguments",
     .fix = R"(write {"type": "object", "properties": {}})",
     .broken_by = "no-properties",
     .find =
         [](const ListedTool& tool) {
           const auto [properties, any, one, all, ref] =
               tool.input.pick("properties", "anyOf", "oneOf", "allOf", "$ref");
           return place_if(
               !properties.present() && !any.present() && !one.present() && !all.present() && !ref.present(),
               tool.input);
         }},
    {.id = "portable/no-ref",
     .requirement = "an inputSchema has no $ref, which the Gemini API refuses",
     .found = R"(a "$ref" in the inputSchema, which the Gemini API refuses)",
     .usual_cause = "a type is nested, or is used twice",
     .fix =
         R"(write the type out in place (TypeScript: toJSONSchema(..., {reused: "inline"}); Python: flat parameters in place of a model))",
     .broken_by = "uses-ref",
     .find =
         [](const ListedTool& tool) {
           return find_in_schema(tool.input, [](JsonView schema) { return schema["$ref"]; });
         }},
    {.id = "portable/string-enum",
     .requirement = "each enum in an inputSchema has only strings, as the Gemini API demands",
     .found = R"(an "enum" with values other than strings, which the Gemini API refuses)",
     .usual_cause = "a choice among numbers is an enum",
     .fix = "use strings, or a minimum and a maximum",
     .broken_by = "numeric-enum",
     .find = [](const ListedTool& tool) { return find_in_schema(tool.input, enum_of_other_types); }},
    {.id = "portable/no-additional-properties",
     .requirement = "an inputSchema has no additionalProperties, which the Gemini API refuses",
     .found = R"("additionalProperties" in the inputSchema, which the Gemini API refuses)",
     .usual_cause =
         "the schema's generator adds it (TypeScript: Zod 3, z.strictObject and z.record; Python: a dict parameter)",
     .fix = "leave it out of what you list, and go on checking the arguments yourself",
     .broken_by = "closed-schema",
     .find =
         [](const ListedTool& tool) {
           return find_in_schema(tool.input, [](JsonView schema) { return schema["additionalProperties"]; });
         }},
    {.id = "portable/output-draft",
     .requirement = "an outputSchema is not of draft 7, which Claude Desktop has refused",
     .found = "an outputSchema of draft 7, which Claude Desktop has refused",
     .usual_cause = "version 1 of the TypeScript SDK writes that draft",
     .fix = R"(leave "$schema" out, or use 2020-12, as version 2 of the TypeScript SDK and the Python SDK do)",
     .broken_by = "draft-7-output",
     .find =
         [](const ListedTool& tool) {
           return place_if(tool.output["$schema"].string().find("draft-07") != std::string::npos,
                           tool.output["$schema"]);
         }},
    {.id = "portable/no-boolean-schema",
     .requirement = "no property's schema is true or false, for which version 1 of the TypeScript SDK refuses the list",
     .found = "true or false as a property's schema, for which clients on version 1 of the TypeScript SDK refuse the "
              "whole list",
     .usual_cause = "a property may have any value, and generators for Go and Rust write that as true",
     .fix = "write {} in place of true",
     .broken_by = "true-as-schema",
     .find =
         [](const ListedTool& tool) {
           const JsonView found = boolean_property(tool.input);
           return found.present() ? found : boolean_property(tool.output);
         }},
    {.id = "portable/description-length",
     .requirement = "a tool's description has at most 1024 characters, as Azure OpenAI demands",
     .found = "a description of over 1024 characters, which Azure OpenAI refuses",
     .usual_cause = "it holds a whole manual",
     .fix = "move the details into the descriptions of the parameters, or into the server's instructions",
     .broken_by = "long-description",
     .find =
         [](const ListedTool& tool) {
           return place_if(wire::count_characters(tool.description.string()) > 1024, tool.description);
         }},
    {.id = "portable/property-names",
     .requirement = "each parameter's name is 1 to 64 of A-Z a-z 0-9 _ . -, or Claude Code drops the tool",
     .found = "a parameter whose name is not 1 to 64 of A-Z a-z 0-9 _ . -, for which Claude Code drops the tool",
     .usual_cause = "it is the name in an API, such as $filter or ids[]",
     .fix = "rename it, and translate in the handler",
     .broken_by = "odd-property-name",
     .find = [](const ListedTool& tool) { return odd_property_name(tool.input); }},
};

// A command has no name in a client's configuration yet, so a short one stands in.
std::string name_in_client(const Target& target) {
  return target.manifest.file.empty() ? "server" : target.manifest.id;
}

}  // namespace

void audit_portability(const Audited& page, std::size_t earlier_tools) {
  const std::vector<JsonView> tools = page.message.result["tools"].elements();
  for (const Hazard& hazard : kHazards) {
    std::vector<std::string> names;
    JsonView first;
    for (const JsonView tool : tools) {
      const auto [name, description, input, output] = tool.pick("name", "description", "inputSchema", "outputSchema");
      if (!input["type"].equals("object")) continue;
      const JsonView place = hazard.find({name, description, input, output, name_in_client(page.subject.target())});
      if (!place.present()) continue;
      if (names.empty()) first = place;
      names.push_back(name.string());
    }
    if (names.empty()) continue;
    page.observe(hazard.id,
                 fmt::format("{} {} {}", name_tools(names), names.size() == 1 ? "has" : "have", hazard.found), first);
  }
  if (earlier_tools + tools.size() > kMostTools)
    page.observe(kTooManyTools, fmt::format("it lists over {} tools, which OpenAI refuses", kMostTools), {});
}

common::Rules portability_rules() {
  common::Rules rules{{.id = kTooManyTools,
                       .level = Level::should,
                       .requirement = "there are at most 128 tools, as OpenAI demands",
                       .usual_cause = "each operation of an API is a tool",
                       .fix = "merge tools, or let the user choose groups of them",
                       .broken_by = "too-many-tools",
                       .after = kToolsListed}};
  for (const Hazard& hazard : kHazards) {
    rules.push_back({.id = hazard.id,
                     .level = Level::should,
                     .requirement = hazard.requirement,
                     .usual_cause = hazard.usual_cause,
                     .fix = hazard.fix,
                     .broken_by = hazard.broken_by,
                     .after = kToolsListed});
  }
  return common::under("What clients refuse", std::move(rules));
}

}  // namespace plugboard::conformance::mcp
