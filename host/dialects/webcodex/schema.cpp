#include "plugboard/dialects/webcodex/schema.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/wire/schema.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::webcodex {
namespace {

using nlohmann::json;
using wire::Finding;
using wire::member_of;

constexpr std::size_t kMaxEntries = 128;
constexpr std::size_t kMaxItems = 4096;

const std::set<std::string, std::less<>> kTypes{"object", "array", "string", "number", "integer", "boolean", "null"};
// Each with the one type that it belongs to, if there is one.
const std::map<std::string, std::string, std::less<>> kKeywords{{"type", ""},
                                                                {"title", ""},
                                                                {"description", ""},
                                                                {"enum", ""},
                                                                {"const", ""},
                                                                {"properties", "object"},
                                                                {"required", "object"},
                                                                {"additionalProperties", "object"},
                                                                {"minLength", "string"},
                                                                {"maxLength", "string"},
                                                                {"minItems", "array"},
                                                                {"maxItems", "array"},
                                                                {"items", "array"}};

class SchemaChecker {
 public:
  explicit SchemaChecker(SchemaRole role) : role_(role) {}

  [[nodiscard]] std::optional<Finding> check_node(const json& schema, const std::string& place) const {
    if (!schema.is_object()) return invalid(place, "must be an object");
    for (const auto& [keyword, value] : schema.items()) {
      if (kKeywords.contains(keyword)) continue;
      return Finding{
          findings::kSchemaKeyword,
          fmt::format("{} has the keyword {}, which is outside the schema profile", place, wire::quote(keyword)),
          std::nullopt, keyword};
    }
    const auto type = schema.find("type");
    if (type == schema.end() || !type->is_string() || !kTypes.contains(type->get<std::string>())) {
      return invalid(place + ".type", "must be one of object, array, string, number, integer, boolean and null");
    }
    for (const auto& [keyword, value] : schema.items()) {
      const std::string& owner = kKeywords.at(keyword);
      if (!owner.empty() && *type != owner)
        return invalid(member_of(place, keyword), "belongs only to the type " + owner);
      if (auto finding = check_keyword(keyword, value, member_of(place, keyword))) return finding;
    }
    for (const std::string bound : {"Length", "Items"}) {
      if (schema.contains("max" + bound) && schema.value("min" + bound, 0U) > schema.value("max" + bound, 0U)) {
        return invalid(member_of(place, "min" + bound), "is above max" + bound);
      }
    }
    if (schema.value("additionalProperties", true)) return std::nullopt;
    for (const json& name : schema.value("required", json::array())) {
      if (schema.contains("properties") && schema["properties"].contains(name.get<std::string>())) continue;
      return invalid(place + ".required",
                     fmt::format("names {}, which properties lacks", wire::quote(name.get<std::string>())));
    }
    return std::nullopt;
  }

  [[nodiscard]] Finding invalid(const std::string& place, const std::string& problem) const {
    return {role_ == SchemaRole::input ? findings::kInputSchemaInvalid : findings::kOutputSchemaInvalid,
            place + " " + problem};
  }

 private:
  [[nodiscard]] std::optional<Finding> check_keyword(const std::string& keyword, const json& value,
                                                     const std::string& place) const {
    if (keyword == "items") return check_node(value, place);
    if (keyword == "properties" || keyword == "required" || keyword == "enum")
      return check_entries(keyword, value, place);
    if (keyword == "additionalProperties" && !value.is_boolean()) return invalid(place, "must be true or false");
    if (keyword == "title" || keyword == "description") {
      const auto problem =
          value.is_string() ? check_text(value.get<std::string>(), 0, kMaxDefinitionBytes) : "must be a string";
      if (problem) return invalid(place, *problem);
    }
    if (!keyword.starts_with("min") && !keyword.starts_with("max")) return std::nullopt;
    if (!value.is_number_unsigned()) return invalid(place, "must be a whole number from 0 up");
    const std::size_t max_length = role_ == SchemaRole::input ? kMaxDefinitionBytes : kMaxResultBytes;
    const std::size_t most = keyword.ends_with("Items") ? kMaxItems : max_length;
    if (value.get<std::uint64_t>() <= most) return std::nullopt;
    return Finding{findings::kSchemaBounds, fmt::format("{} is over the limit of {}", place, most)};
  }

  [[nodiscard]] std::optional<Finding> check_entries(const std::string& keyword, const json& value,
                                                     const std::string& place) const {
    if (keyword == "properties" && !value.is_object()) return invalid(place, "must be an object");
    if (keyword != "properties" && !value.is_array()) return invalid(place, "must be an array");
    if (value.size() > kMaxEntries)
      return Finding{findings::kSchemaBounds, fmt::format("{} has more than {} entries", place, kMaxEntries)};
    if (keyword == "enum") return value.empty() ? std::optional(invalid(place, "must not be empty")) : std::nullopt;
    std::set<std::string> required;
    for (const auto& [name, entry] : value.items()) {
      if (keyword == "properties") {
        if (auto finding = check_node(entry, member_of(place, name))) return finding;
      } else if (!entry.is_string() || !required.insert(entry.get<std::string>()).second) {
        return invalid(place, "must hold different strings");
      }
    }
    return std::nullopt;
  }

  SchemaRole role_;
};

}  // namespace

std::optional<Finding> check_schema(const json& schema, SchemaRole role) {
  const std::string name = role == SchemaRole::input ? "inputSchema" : "outputSchema";
  if (const auto problem = check_json_limits(schema, kMaxDefinitionBytes))
    return Finding{findings::kSchemaBounds, name + " " + *problem};
  const SchemaChecker checker(role);
  if (auto finding = checker.check_node(schema, name)) return finding;
  return schema["type"] == "object" ? std::nullopt : std::optional(checker.invalid(name + ".type", "must be object"));
}

std::vector<wire::JsonView> find_foreign_keywords(wire::JsonView schema) {
  std::vector<wire::JsonView> found;
  const auto descend = [&](wire::JsonView inner) {
    std::ranges::copy(find_foreign_keywords(inner), std::back_inserter(found));
  };
  for (const auto& [key, value] : schema.members()) {
    if (!kKeywords.contains(key.string())) found.push_back(key);
    if (key.equals("items")) descend(value);
    if (!key.equals("properties")) continue;
    for (const wire::JsonMember& property : value.members()) descend(property.value);
  }
  return found;
}

std::optional<std::string> find_mismatch(const json& schema, const json& value, const std::string& name) {
  return wire::find_mismatch(schema, value, name);
}

}  // namespace plugboard::dialects::webcodex
