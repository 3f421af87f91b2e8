#include "plugboard/schema/plain_schema.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "plugboard/wire/json_parts.hpp"
#include "plugboard/wire/json_string.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::schema {
namespace {

using wire::JsonKind;
using wire::JsonView;

constexpr std::size_t kMaxRequired = 64;

unsigned bit_of(JsonKind kind) { return 1U << static_cast<unsigned>(kind); }

bool says_nothing_of_values(std::string_view keyword) {
  constexpr std::string_view kAnnotations[] = {"$comment",    "$defs",      "$schema",     "default",
                                               "definitions", "deprecated", "description", "examples",
                                               "format",      "readOnly",   "title",       "writeOnly"};
  return keyword.starts_with("x-") || std::ranges::count(kAnnotations, keyword) > 0;
}

}  // namespace

PlainSchema::PlainSchema(JsonView schema) : is_plain_(schema.is_object() || schema.is_true()) {
  // Of a keyword that is given twice the last counts, as for the full validator.
  std::map<std::string, JsonView> keywords;
  for (const auto& [key, value] : schema.members()) keywords[key.string()] = value;
  for (const auto& [keyword, value] : keywords) is_plain_ = is_plain_ && read_keyword(keyword, value);
}

bool PlainSchema::read_keyword(const std::string& keyword, JsonView value) {
  if (says_nothing_of_values(keyword)) return true;
  if (keyword == "type") return read_types(value);
  if (keyword == "const" || (keyword == "enum" && value.is_array())) {
    if (choices_) return false;
    choices_.emplace();
    for (const JsonView choice : keyword == "const" ? std::vector{value} : value.elements())
      choices_->emplace(choice.raw());
    return true;
  }
  if (keyword == "required") {
    for (const JsonView name : value.elements()) {
      Property& property = properties_[name.string()];
      if (!property.required_as) property.required_as = required_count_++;
    }
    return value.is_array() && required_count_ <= kMaxRequired;
  }
  if (keyword == "properties") {
    for (const auto& [name, property] : value.members())
      properties_[name.string()].schema = std::make_unique<PlainSchema>(property);
    return value.is_object();
  }
  if (keyword == "additionalProperties") {
    other_properties_ = std::make_unique<PlainSchema>(value);
    return true;
  }
  if (keyword == "items") {
    items_ = std::make_unique<PlainSchema>(value);
    return true;
  }
  if (keyword == "anyOf") {
    for (const JsonView alternative : value.elements()) alternatives_.emplace_back(alternative);
    return !alternatives_.empty();
  }
  const std::optional<double> bound = value.number();
  return bound && read_bound(keyword, *bound);
}

bool PlainSchema::read_bound(const std::string& keyword, double bound) {
  if (keyword == "minimum" || keyword == "exclusiveMinimum") {
    number_.least = std::max(number_.least, keyword == "minimum" ? bound : std::nextafter(bound, HUGE_VAL));
  } else if (keyword == "maximum" || keyword == "exclusiveMaximum") {
    number_.most = std::min(number_.most, keyword == "maximum" ? bound : std::nextafter(bound, -HUGE_VAL));
  } else if (keyword == "minLength") {
    if (!length_) length_.emplace(Bounds());
    length_->least = bound;
  } else if (keyword == "maxLength") {
    if (!length_) length_.emplace(Bounds());
    length_->most = bound;
  } else if (keyword == "minItems") {
    count_.least = bound;
  } else if (keyword == "maxItems") {
    count_.most = bound;
  } else {
    return false;
  }
  return true;
}

bool PlainSchema::read_types(JsonView types) {
  constexpr std::pair<std::string_view, JsonKind> kKinds[] = {
      {"null", JsonKind::null},     {"boolean", JsonKind::boolean}, {"number", JsonKind::number},
      {"string", JsonKind::string}, {"array", JsonKind::array},     {"object", JsonKind::object}};
  kinds_ = 0;
  for (const JsonView type : types.is_array() ? types.elements() : std::vector{types}) {
    takes_integers_ |= type.equals("integer");
    for (const auto& [name, kind] : kKinds) {
      if (type.equals(name)) kinds_ |= bit_of(kind);
    }
  }
  return types.is_array() || types.is_string();
}

bool PlainSchema::surely_fits(JsonView value) const {
  constexpr std::size_t kMostPasses = 16;
  std::size_t bytes_left = kMostPasses * value.raw().size();
  return value.present() && fits(value, bytes_left);
}

bool PlainSchema::fits(JsonView value, std::size_t& bytes_left) const {
  if (bytes_left < value.raw().size()) return false;
  bytes_left -= value.raw().size();
  const JsonKind kind = value.kind();
  const bool has_type = (kinds_ & bit_of(kind)) != 0 || (kind == JsonKind::number && takes_integers_);
  if (!is_plain_ || !has_type || (choices_ && !choices_->contains(value.raw()))) return false;
  const auto takes_it = [&](const PlainSchema& alternative) { return alternative.fits(value, bytes_left); };
  if (!alternatives_.empty() && std::ranges::none_of(alternatives_, takes_it)) return false;
  switch (kind) {
    case JsonKind::number: return number_fits(value);
    case JsonKind::string: return string_fits(value);
    case JsonKind::array: return elements_fit(value, bytes_left);
    case JsonKind::object: return members_fit(value, bytes_left);
    default: return true;
  }
}

bool PlainSchema::number_fits(JsonView number) const {
  // From here on a double no longer holds every integer.
  constexpr double kInexact = 9007199254740992.0;
  const std::optional<std::int64_t> integer = number.integer();
  if (!integer && (kinds_ & bit_of(JsonKind::number)) == 0) return false;
  const double value = integer ? static_cast<double>(*integer) : number.number().value_or(kInexact);
  return std::abs(value) < kInexact && number_.include(value);
}

bool PlainSchema::string_fits(JsonView string) const {
  // As an escaped surrogate pair.
  constexpr double kMostBytesOfCharacter = 12;
  if (!length_) return true;
  const auto bytes = static_cast<double>(wire::string_body(string.raw()).size());
  if (length_->include(bytes) && length_->include(std::ceil(bytes / kMostBytesOfCharacter))) return true;
  return length_->include(static_cast<double>(wire::count_characters(string.string())));
}

const PlainSchema::Property* PlainSchema::property_named(JsonView key) const {
  const std::string_view written = wire::string_body(key.raw());
  const bool has_escape = written.find('\\') != std::string_view::npos;
  const auto named = has_escape ? properties_.find(key.string()) : properties_.find(written);
  return named == properties_.end() ? nullptr : &named->second;
}

bool PlainSchema::elements_fit(JsonView array, std::size_t& bytes_left) const {
  double count = 0;
  const auto element_fits = [&](JsonView element) {
    ++count;
    return !items_ || items_->fits(element, bytes_left);
  };
  return wire::for_each_part(array, element_fits) && count_.include(count);
}

bool PlainSchema::members_fit(JsonView object, std::size_t& bytes_left) const {
  std::bitset<kMaxRequired> found;
  const auto member_fits = [&](JsonView key, JsonView member) {
    const PlainSchema* schema = other_properties_.get();
    if (const Property* const property = property_named(key)) {
      if (property->required_as) found.set(*property->required_as);
      if (property->schema) schema = property->schema.get();
    }
    return !schema || schema->fits(member, bytes_left);
  };
  return wire::for_each_member(object, member_fits) && found.count() == required_count_;
}

}  // namespace plugboard::schema
