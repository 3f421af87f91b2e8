#include "plugboard/dialects/webcodex/catalogue.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/dialects/webcodex/schema.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::webcodex {
namespace {

using Json = nlohmann::json;
using wire::Finding;
using wire::JsonView;

constexpr std::size_t kMaxTools = 128;
constexpr std::size_t kMaxNameBytes = 128;
constexpr std::size_t kMaxDescriptionBytes = 4096;
constexpr std::size_t kMaxContentItems = 32;

constexpr std::pair<std::string_view, std::string_view> kDiagnosticCodes[] = {
    {findings::kListMalformed, "tools_list_result_malformed"},
    {findings::kTooManyTools, "tool_count_exceeded"},
    {findings::kToolName, "invalid_tool_name"},
    {findings::kDuplicateTool, "duplicate_tool_name"},
    {findings::kToolTitle, "invalid_tool_title"},
    {findings::kToolDescription, "invalid_tool_description"},
    {findings::kInputSchemaInvalid, "input_schema_invalid"},
    {findings::kOutputSchemaInvalid, "output_schema_invalid"},
    {findings::kSchemaKeyword, "schema_keyword_unsupported"},
    {findings::kAnnotations, "annotations_invalid"},
    {findings::kSchemaBounds, "schema_bounds_exceeded"}};

// Null if it is absent, which null counts as.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::optional<std::string> check_members(const Json& value, const std::vector<std::string_view>& allowed) {
  if (!value.is_object()) return fmt::format("must be an object, not {}", value.type_name());
  for (const auto& [key, unused] : value.items()) {
    if (std::ranges::find(allowed, key) != allowed.end()) continue;
    return fmt::format("has the unknown member {}{}", wire::quote(key), wire::suggest(key, allowed));
  }
  return std::nullopt;
}

std::optional<std::string> check_tool_shape(const Json& tool) {
  if (auto problem = check_members(
          tool, {"name", "title", "description", "inputSchema", "outputSchema", "annotations", "projectBound"})) {
    return problem;
  }
  if (!member(tool, "name").is_string()) return R"(must have a string "name")";
  if (!tool.contains("inputSchema")) return R"(must have an "inputSchema")";
  for (const char* key : {"title", "description"}) {
    if (!member(tool, key).is_null() && !member(tool, key).is_string())
      return fmt::format(R"(must have a string as "{}")", key);
  }
  if (tool.contains("projectBound") && !tool["projectBound"].is_boolean())
    return R"(must have a boolean as "projectBound")";
  return std::nullopt;
}

std::optional<Rejection> check_tool(const Json& tool) {
  const auto name = tool["name"].get<std::string>();
  const auto reject = [&](std::string_view code, const std::string& field, const std::string& message,
                          const std::string& detail = {}) {
    return Rejection{{code, fmt::format("tool {}: {}", wire::quote(name), message), std::nullopt, detail},
                     is_tool_name(name) ? name : "",
                     field};
  };
  if (!is_tool_name(name)) return reject(findings::kToolName, "name", fmt::format("a name must be {}", kToolNameRule));
  if (const Json& title = member(tool, "title"); !title.is_null()) {
    if (const auto problem = check_text(title.get<std::string>(), 1, kMaxNameBytes))
      return reject(findings::kToolTitle, "title", "title " + *problem);
  }
  if (const Json& text = member(tool, "description"); !text.is_null()) {
    const auto problem = check_text(text.get<std::string>(), 0, kMaxDescriptionBytes);
    if (problem) return reject(findings::kToolDescription, "description", "description " + *problem);
  }
  if (const auto finding = check_schema(tool["inputSchema"], SchemaRole::input))
    return reject(finding->code, "inputSchema", finding->message, finding->detail);
  if (const Json& schema = member(tool, "outputSchema"); !schema.is_null()) {
    if (const auto finding = check_schema(schema, SchemaRole::output))
      return reject(finding->code, "outputSchema", finding->message, finding->detail);
  }
  if (const Json& hints = member(tool, "annotations"); !hints.is_null()) {
    const auto problem = hints.is_object() ? check_json_limits(hints, kMaxDefinitionBytes) : "must be an object";
    if (problem) return reject(findings::kAnnotations, "annotations", "annotations " + *problem);
  }
  return std::nullopt;
}

// From the plugin's own bytes, so that member order and numbers stay as its author wrote them.
std::string listing_of(JsonView tool) {
  const JsonView description = tool["description"];
  wire::ObjectWriter entry;
  entry.json("name", tool["name"].raw()).json("description", description.has_value() ? description.raw() : R"("")");
  for (const std::string_view key : {"inputSchema", "title", "outputSchema", "annotations", "projectBound"}) {
    if (tool[key].has_value()) entry.json(key, tool[key].raw());
  }
  return entry.finish();
}

std::optional<Finding> check_content(const Json& content) {
  if (content.size() > kMaxContentItems) {
    return Finding{findings::kResultLimits,
                   fmt::format("content has {} items, over the limit of {}", content.size(), kMaxContentItems)};
  }
  for (std::size_t i = 0; i < content.size(); ++i) {
    const Json& item = content[i];
    const auto wrong = [i](const std::string& problem) {
      return Finding{findings::kResultContent, fmt::format("content[{}] {}", i, problem)};
    };
    if (member(item, "type") != "text" || !item.contains("text"))
      return wrong(R"(must be {"type": "text", "text": "..."})");
    if (!item["text"].is_string())
      return wrong(fmt::format(R"(must have a string as "text", not a value of type {})", item["text"].type_name()));
    if (const auto problem = check_members(item, {"type", "text"})) return wrong(*problem);
    if (const auto problem = check_text(item["text"].get_ref<const std::string&>(), 0, SIZE_MAX))
      return wrong(*problem);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> check_initialize_result(JsonView result) {
  if (const auto problem = check_json_limits(Json::parse(result.raw()), host_protocol().max_message_bytes)) {
    return Finding{findings::kInitializeLimits, "the result of initialize " + *problem};
  }
  if (result["protocolVersion"].equals(kProtocolVersion)) return std::nullopt;
  return Finding{findings::kWrongVersion, fmt::format(R"("protocolVersion" must be "{}", but is {})", kProtocolVersion,
                                                      describe(result["protocolVersion"]))};
}

bool is_tool_name(std::string_view name) {
  return !name.empty() && name.size() <= kMaxNameBytes &&
         name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.") ==
             std::string_view::npos;
}

std::optional<std::string> check_argument_limits(JsonView arguments) {
  return check_json_limits(Json::parse(arguments.raw()), kMaxDefinitionBytes);
}

std::string Rejection::diagnostic() const {
  wire::ObjectWriter json;
  for (const auto& [found, code] : kDiagnosticCodes) {
    if (found == finding.code) json.string("code", code);
  }
  if (!tool.empty()) json.string("tool", tool);
  if (!field.empty()) json.string("field", field);
  return json.finish();
}

std::variant<Catalogue, Rejection> Catalogue::admit(JsonView list_result) {
  const Json list = Json::parse(list_result.raw());
  const auto malformed = [](const std::string& message) { return Rejection{{findings::kListMalformed, message}}; };
  if (const auto problem = check_members(list, {"tools"})) return malformed("the result of tools/list " + *problem);
  const Json& tools = member(list, "tools");
  if (!tools.is_array()) return malformed(R"(the result of tools/list must have an array "tools")");
  for (std::size_t i = 0; i < tools.size(); ++i) {
    if (const auto problem = check_tool_shape(tools[i])) return malformed(fmt::format("tools[{}] {}", i, *problem));
  }
  if (tools.size() > kMaxTools) {
    return Rejection{
        {findings::kTooManyTools, fmt::format("there are {} tools, over the limit of {}", tools.size(), kMaxTools)}};
  }

  Catalogue catalogue;
  for (const Json& tool : tools) {
    if (auto rejection = check_tool(tool)) return std::move(*rejection);
    const auto name = tool["name"].get<std::string>();
    if (!catalogue.tools_.emplace(name, std::make_shared<const Json>(tool)).second) {
      return Rejection{
          {findings::kDuplicateTool, fmt::format("two tools are named {}", wire::quote(name))}, name, "name"};
    }
  }
  std::vector<JsonView> sorted = list_result["tools"].elements();
  std::ranges::sort(sorted, {}, [](JsonView tool) { return tool["name"].string(); });
  wire::ArrayWriter listing;
  for (const JsonView tool : sorted) listing.json(listing_of(tool));
  catalogue.json_ = listing.finish();
  return catalogue;
}

std::optional<std::string> Catalogue::check_arguments(const std::string& tool, JsonView arguments) const {
  return find_mismatch(tools_.at(tool)->at("inputSchema"), Json::parse(arguments.raw()), "arguments");
}

std::optional<Finding> Catalogue::check_result(const std::string& tool, JsonView json) const {
  Json result = Json::parse(json.raw());
  const auto misshapen = [](const std::string& message) { return Finding{findings::kResultShape, message}; };
  if (const auto problem = check_members(result, {"content", "structuredContent", "isError"}))
    return misshapen("the result " + *problem);
  if (!member(result, "content").is_array()) return misshapen(R"(the result must have an array "content")");
  // The default counts towards the result's size below.
  if (!result.contains("isError")) result["isError"] = false;
  if (!result["isError"].is_boolean()) return misshapen(R"("isError" must be true or false)");
  if (auto finding = check_content(result["content"])) return finding;

  if (member(result, "structuredContent").is_null()) result.erase("structuredContent");
  const Json& structured = member(result, "structuredContent");
  if (!structured.is_null() && !structured.is_object()) return misshapen(R"("structuredContent" must be an object)");
  if (const auto problem = check_json_limits(structured, kMaxResultBytes))
    return Finding{findings::kResultLimits, "structuredContent " + *problem};
  if (const std::size_t size = result.dump().size(); size > kMaxResultBytes) {
    return Finding{findings::kResultLimits,
                   fmt::format("the result is {} bytes, over the limit of {}", size, kMaxResultBytes)};
  }

  const Json& schema = member(*tools_.at(tool), "outputSchema");
  if (schema.is_null()) return std::nullopt;
  const auto mismatch = structured.is_null()
                            ? "the tool has an outputSchema, so even an error result needs structuredContent"
                            : find_mismatch(schema, structured, "structuredContent");
  return mismatch ? std::optional(Finding{findings::kOutputSchema, *mismatch}) : std::nullopt;
}

}  // namespace plugboard::dialects::webcodex
