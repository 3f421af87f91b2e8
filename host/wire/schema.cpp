#include "plugboard/wire/schema.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

using nlohmann::json;
using Mismatch = std::optional<std::string>;

// Null if there is no such member, or `object` is none.
const json& member_or_null(const json& object, std::string_view key) {
  static const json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string spelling(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

Mismatch check_type(const json& type, const json& value, const std::string& name) {
  if (type.empty() || type.is_object()) return std::nullopt;
  std::vector<std::string_view> allowed;
  // A string is a range of itself.
  for (const json& each : type) {
    if (!each.is_string()) return std::nullopt;
    const auto& word = each.get_ref<const std::string&>();
    if (word == "integer" ? value.is_number_integer() : word == value.type_name()) return std::nullopt;
    allowed.emplace_back(word);
  }
  return fmt::format("{} must be of type {}, not {}", name, fmt::join(allowed, " or "), value.type_name());
}

// Through their text, since WebCodex holds 1 and 1.0 to be different.
Mismatch check_choices(const json& schema, const json& value, const std::string& name) {
  const auto is_value = [&](const json& choice) { return spelling(choice) == spelling(value); };
  if (schema.contains("const") && !is_value(schema["const"]))
    return fmt::format("{} must be {}", name, printable(spelling(schema["const"]), 200));
  const json& choices = member_or_null(schema, "enum");
  if (!choices.is_array() || std::ranges::any_of(choices, is_value)) return std::nullopt;
  return fmt::format("{} must be one of {}", name, printable(spelling(choices), 200));
}

Mismatch check_range(const json& schema, long double number, const std::string& name) {
  for (const auto& [keyword, bound] : schema.items()) {
    if (!bound.is_number()) continue;
    const auto limit = bound.get<long double>();
    std::string_view relation;
    if (keyword == "minimum" && number < limit) relation = "at least";
    if (keyword == "maximum" && number > limit) relation = "at most";
    if (keyword == "exclusiveMinimum" && number <= limit) relation = "above";
    if (keyword == "exclusiveMaximum" && number >= limit) relation = "below";
    if (!relation.empty()) return fmt::format("{} must be {} {}", name, relation, spelling(bound));
  }
  return std::nullopt;
}

Mismatch check_size(const json& schema, std::size_t size, const std::string& bound, const std::string& name) {
  const std::string_view unit = bound == "Length" ? "characters" : "items";
  const json& least = member_or_null(schema, "min" + bound);
  const json& most = member_or_null(schema, "max" + bound);
  if (least.is_number() && static_cast<double>(size) < least.get<double>())
    return fmt::format("{} must have at least {} {}, but has {}", name, spelling(least), unit, size);
  if (most.is_number() && static_cast<double>(size) > most.get<double>())
    return fmt::format("{} must have at most {} {}, but has {}", name, spelling(most), unit, size);
  return std::nullopt;
}

Mismatch check_members(const json& schema, const json& object, const std::string& name) {
  if (const json& required = member_or_null(schema, "required"); required.is_array()) {
    for (const json& key : required) {
      if (key.is_string() && !object.contains(key.get<std::string>()))
        return member_of(name, key.get<std::string>()) + " is required";
    }
  }
  const json& properties = member_or_null(schema, "properties");
  for (const auto& [key, member] : object.items()) {
    const bool is_declared = properties.contains(key);
    // No pattern is matched, so it is not known which members are additional.
    if (!is_declared && schema.contains("patternProperties")) continue;
    const json& wanted = is_declared ? properties[key] : member_or_null(schema, "additionalProperties");
    if (auto mismatch = find_mismatch(wanted, member, member_of(name, key))) return mismatch;
  }
  return std::nullopt;
}

Mismatch check_elements(const json& schema, const json& array, const std::string& name) {
  const json& items = member_or_null(schema, "items");
  for (std::size_t i = member_or_null(schema, "prefixItems").size(); i < array.size() && !items.is_null(); ++i) {
    if (auto mismatch = find_mismatch(items, array[i], fmt::format("{}[{}]", name, i))) return mismatch;
  }
  return check_size(schema, array.size(), "Items", name);
}

}  // namespace

std::string member_of(const std::string& name, const std::string& key) { return name + "." + printable(key, 80); }

std::optional<std::string> find_mismatch(const json& schema, const json& value, const std::string& name) {
  if (schema.is_boolean() && !schema.get<bool>()) return name + " is not allowed";
  if (!schema.is_object()) return std::nullopt;
  if (auto mismatch = check_type(member_or_null(schema, "type"), value, name)) return mismatch;
  if (auto mismatch = check_choices(schema, value, name)) return mismatch;
  if (value.is_object()) return check_members(schema, value, name);
  if (value.is_array()) return check_elements(schema, value, name);
  if (value.is_number()) return check_range(schema, value.get<long double>(), name);
  if (!value.is_string()) return std::nullopt;
  return check_size(schema, count_characters(value.get_ref<const std::string&>()), "Length", name);
}

}  // namespace plugboard::wire
