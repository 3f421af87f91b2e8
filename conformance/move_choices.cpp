#include "plugboard/conformance/move_choices.hpp"

#include <algorithm>

#include "plugboard/conformance/samples/samples.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

using wire::JsonView;

std::size_t bound(JsonView schema, std::string_view keyword, std::size_t otherwise) {
  const auto value = schema[keyword].integer();
  return value && *value >= 0 ? static_cast<std::size_t>(*value) : otherwise;
}

// Thrown for a schema that no sample fits.
struct NoValue {};

// Random values would seldom fit such a schema.
bool is_constrained(JsonView schema) {
  const auto keywords =
      schema.pick("const", "enum", "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
                  "multipleOf", "uniqueItems", "anyOf", "oneOf", "allOf", "$ref", "$defs", "definitions");
  return std::ranges::any_of(keywords, &JsonView::present) || schema["type"].is_array() ||
         bound(schema, "minLength", 0) > 100 || bound(schema, "minItems", 0) > 3;
}

}  // namespace

std::size_t MoveChoices::move(std::size_t count) {
  const std::size_t choice = kind_ % count;
  kind_ /= static_cast<std::uint32_t>(count);
  return choice;
}

std::string MoveChoices::any_text(std::size_t least, std::size_t most) {
  // No slash, which a tool might take for the root folder.
  constexpr std::string_view kCharacters[] = {"a", "Z", "7", " ",  "\"", "\\",    "\n",
                                              "{", "%", "é", "会", "😀", "\u2028"};
  std::string text;
  for (std::size_t left = std::min(least + below(size_ + 1), most); left > 0; --left) {
    text += kCharacters[below(size_ == 0 ? 1 : std::size(kCharacters))];
  }
  return wire::json_string(text);
}

std::string MoveChoices::any_value(int depth) {
  constexpr const char* kScalars[] = {"0", "null", "true", "-1", "2.5", "1e-7", "9007199254740993", "[]"};
  const std::size_t kind = below(depth > 0 ? 4 : 2);
  if (kind == 0) return kScalars[below(std::size(kScalars))];
  if (kind == 1) return any_text();
  const std::string inner = any_value(depth - 1);
  return kind == 2 ? "[" + inner + "]" : R"({"inner":)" + inner + "}";
}

std::string MoveChoices::any_object() {
  wire::ObjectWriter object;
  for (std::size_t left = below(std::min<std::size_t>(size_, 4) + 1); left > 0; --left)
    object.json("key" + std::to_string(left), any_value(3));
  return object.finish();
}

std::string MoveChoices::object_for(JsonView schema) {
  const std::vector<JsonView> required = schema["required"].elements();
  const JsonView properties = schema["properties"];
  wire::ObjectWriter object;
  for (const auto& member : properties.members()) {
    const bool is_required = std::ranges::any_of(required, [&](JsonView name) { return same_value(name, member.key); });
    if (is_required || (size_ > 0 && below(2) == 0)) object.json(member.key.string(), value_for(member.value));
  }
  for (const JsonView name : required) {
    if (!properties[name.string()].present()) object.json(name.string(), any_value(0));
  }
  return object.finish();
}

std::string MoveChoices::value_for(JsonView schema) {
  // Small ones, as a number is often a count of things to make or of seconds to wait.
  constexpr const char* kNumbers[] = {"0", "1", "-1", "7", "0.5", "-1e3"};
  constexpr std::size_t kIntegers = 4;  // They come first.
  const JsonView type = schema["type"];
  if (is_constrained(schema)) {
    const Samples samples = samples_for(schema);
    if (samples.empty()) throw NoValue();
    return samples[size_ == 0 ? 0 : below(samples.size())];
  }
  if (type.equals("object")) return object_for(schema);
  if (type.equals("integer")) return kNumbers[below(std::min(size_ + 1, kIntegers))];
  if (type.equals("number")) return kNumbers[below(std::min(size_ + 1, std::size(kNumbers)))];
  if (type.equals("boolean")) return below(2) == 0 ? "false" : "true";
  if (type.equals("null")) return "null";
  if (!type.equals("array")) return any_text(bound(schema, "minLength", 0), bound(schema, "maxLength", SIZE_MAX));
  wire::ArrayWriter array;
  const std::size_t count = bound(schema, "minItems", 0) + below(std::min<std::size_t>(size_, 3) + 1);
  for (std::size_t left = std::min(count, bound(schema, "maxItems", count)); left > 0; --left)
    array.json(value_for(schema["items"]));
  return array.finish();
}

const SafeCall* MoveChoices::safe_call(const CheckOptions& options) {
  if (!options.calls || options.calls->empty()) return nullptr;
  return &(*options.calls)[move(options.calls->size())];
}

std::optional<SafeCall> MoveChoices::tool_call(const CheckOptions& options, JsonView tools) {
  const std::vector<JsonView> all = tools.elements();
  const SafeCall* const listed = safe_call(options);
  if (!options.exercise || all.empty() || (listed && move(2) == 0)) {
    if (!listed) return std::nullopt;
    return SafeCall{listed->method, listed->params.empty() ? "{}" : listed->params, "", listed->credentials};
  }
  const JsonView tool = all[move(all.size())];
  try {
    const std::string arguments = value_for(tool["inputSchema"]);
    return JsonView(arguments).is_object() ? std::optional(SafeCall{tool["name"].string(), arguments}) : std::nullopt;
  } catch (const NoValue&) {
    return std::nullopt;
  }
}

}  // namespace plugboard::conformance
