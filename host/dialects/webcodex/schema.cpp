#include "plugboard/dialects/webcodex/schema.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::dialects::webcodex {
namespace {

using nlohmann::json;
using wire::Finding;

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

std::string member_of(const std::string& place, const std::string& key) {
  return place + "." + wire::printable(key, 80);
}

class Admission {
 public:
  explicit Admission(SchemaRole role) : role_(role) {}

  [[nodiscard]] std::optional<Finding> node(const json& schema, const std::string& place) const {
    if (!schema.is_object()) return invalid(place, "must be an object");
    for (const auto& [keyword, value] : schema.items()) {
      if (kKeywords.contains(keyword)) continue;
      return Finding{findings::kSchemaKeyword, fmt::format("{} has the keyword {}, which is outside the schema profile",
                                                           place, wire::quote(keyword))};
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
    if (keyword == "items") return node(value, place);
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
    const std::size_t most = keyword.ends_with("Items")   ? kMaxItems
                             : role_ == SchemaRole::input ? kMaxDefinitionBytes
                                                          : kMaxResultBytes;
    if (value.get<std::uint64_t>() <= most) return std::nullopt;
    return Finding{findings::kSchemaBounds, fmt::format("{} is over the limit of {}", place, most)};
  }

  [[nodiscard]] std::optional<Finding> check_entries(const std::string& keyword, const json& value,
                                                     const std::string& place) const {
    if (keyword == "properties" ? !value.is_object() : !value.is_array()) {
      return invalid(place, keyword == "properties" ? "must be an object" : "must be an array");
    }
    if (value.size() > kMaxEntries)
      return Finding{findings::kSchemaBounds, fmt::format("{} has more than {} entries", place, kMaxEntries)};
    if (keyword == "enum") return value.empty() ? std::optional(invalid(place, "must not be empty")) : std::nullopt;
    std::set<std::string> required;
    for (const auto& [name, entry] : value.items()) {
      if (keyword == "properties") {
        if (auto finding = node(entry, member_of(place, name))) return finding;
      } else if (!entry.is_string() || !required.insert(entry.get<std::string>()).second) {
        return invalid(place, "must hold different strings");
      }
    }
    return std::nullopt;
  }

  SchemaRole role_;
};

bool has_type(const json& value, const std::string& type) {
  return type == "integer" ? value.is_number_integer() : type == value.type_name();
}

// Through their text, since the Runner holds 1 and 1.0 to be different.
bool is_same(const json& left, const json& right) { return left.dump() == right.dump(); }

std::optional<std::string> check_size(const json& schema, std::size_t size, const std::string& bound,
                                      const std::string& name) {
  const std::string_view unit = bound == "Length" ? "characters" : "items";
  const std::size_t least = schema.value("min" + bound, std::size_t{0});
  const std::size_t most = schema.value("max" + bound, size);
  if (size < least) return fmt::format("{} must have at least {} {}, but has {}", name, least, unit, size);
  if (size > most) return fmt::format("{} must have at most {} {}, but has {}", name, most, unit, size);
  return std::nullopt;
}

std::optional<std::string> find_object_mismatch(const json& schema, const json& value, const std::string& name) {
  if (const auto required = schema.find("required"); required != schema.end()) {
    for (const json& key : *required) {
      if (!value.contains(key.get<std::string>())) return member_of(name, key.get<std::string>()) + " is required";
    }
  }
  const auto properties = schema.find("properties");
  for (const auto& [key, member] : value.items()) {
    if (properties != schema.end() && properties->contains(key)) {
      if (auto mismatch = find_mismatch((*properties)[key], member, member_of(name, key))) return mismatch;
    } else if (!schema.value("additionalProperties", true)) {
      return member_of(name, key) + " is not allowed";
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> check_schema(const json& schema, SchemaRole role) {
  const std::string name = role == SchemaRole::input ? "inputSchema" : "outputSchema";
  if (const auto problem = check_json_limits(schema, kMaxDefinitionBytes))
    return Finding{findings::kSchemaBounds, name + " " + *problem};
  const Admission admission(role);
  if (auto finding = admission.node(schema, name)) return finding;
  return schema["type"] == "object" ? std::nullopt : std::optional(admission.invalid(name + ".type", "must be object"));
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
  const auto& type = schema["type"].get_ref<const std::string&>();
  if (!has_type(value, type)) return fmt::format("{} must be of type {}, not {}", name, type, value.type_name());
  if (schema.contains("const") && !is_same(schema["const"], value)) {
    return fmt::format("{} must be {}", name, wire::printable(schema["const"].dump(), 200));
  }
  if (schema.contains("enum") &&
      std::ranges::none_of(schema["enum"], [&](const json& each) { return is_same(each, value); })) {
    return fmt::format("{} must be one of {}", name, wire::printable(schema["enum"].dump(), 200));
  }
  if (value.is_object()) return find_object_mismatch(schema, value, name);
  if (value.is_string())
    return check_size(schema, wire::count_characters(value.get_ref<const std::string&>()), "Length", name);
  if (!value.is_array()) return std::nullopt;
  for (std::size_t i = 0; i < value.size() && schema.contains("items"); ++i) {
    if (auto mismatch = find_mismatch(schema["items"], value[i], fmt::format("{}[{}]", name, i))) return mismatch;
  }
  return check_size(schema, value.size(), "Items", name);
}

}  // namespace plugboard::dialects::webcodex
