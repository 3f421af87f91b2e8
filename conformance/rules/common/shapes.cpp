#include "plugboard/conformance/rules/common/shapes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/embedded.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/wire/encodings.hpp"

namespace plugboard::conformance::common {
namespace {

using wire::JsonView;
using Faults = std::vector<ShapeFault>;
using Kind = ShapeFault::Kind;

bool fits(const Faults& faults) { return std::ranges::count(faults, Kind::mismatch, &ShapeFault::kind) == 0; }

// Only the first of each kind is ever shown.
void append(Faults& faults, const Faults& more) {
  for (const ShapeFault& fault : more) {
    if (std::ranges::count(faults, fault.kind, &ShapeFault::kind) == 0) faults.push_back(fault);
  }
}

std::string_view inside_brackets(std::string_view type) { return type.substr(1, type.size() - 2); }

// As JavaScript's atob reads it: with any white space, and with or without padding.
bool is_base64(std::string text) {
  std::erase_if(text, wire::is_json_space);
  text.append((4 - text.size() % 4) % 4, '=');
  return wire::from_base64(text).has_value();
}

}  // namespace

// A value on its way through a shape.
struct Shapes::Place {
  JsonView value;
  std::string name;
  JsonView parent = {};
  std::string_view tag = {};  // The member that chose its shape.

  [[nodiscard]] std::string name_of(const std::string& key) const { return name + "." + wire::printable(key, 80); }
  [[nodiscard]] Place member(const std::string& key) const { return {value[key], name_of(key), value}; }
  [[nodiscard]] Faults expect(bool holds, std::string_view wanted) const {
    if (holds) return {};
    return {{Kind::mismatch, fmt::format("{} must be {}, but is {}", name, wanted, describe(value)),
             value.present() ? value : parent}};
  }
};

Shapes::Shapes(std::string_view file, std::string_view protocol)
    : file_(dialects::Config::parse(std::string(embedded_file(file)), dialects::Config::Syntax::json_with_comments,
                                    file)),
      protocol_(protocol) {
  for (const auto& [name, shape] : file_.json().members()) by_name_.emplace(name.string(), shape);
}

Faults Shapes::check_type(std::string_view type, const Place& place) const {
  const JsonView value = place.value;
  if (const std::size_t bar = type.find('|'); bar != std::string_view::npos) {
    Faults first = check_type(type.substr(0, bar), place);
    if (fits(first) || (type.substr(bar) == "|null" && !value.is_null())) return first;
    return check_type(type.substr(bar + 1), place);
  }
  if (type.starts_with('[')) {
    Faults faults = place.expect(value.is_array(), "an array");
    const std::vector<JsonView> elements = value.elements();
    for (std::size_t i = 0; i < elements.size(); ++i)
      append(faults, check_type(inside_brackets(type), {elements[i], fmt::format("{}[{}]", place.name, i)}));
    return faults;
  }
  if (type.starts_with('{')) {
    Faults faults = place.expect(value.is_object(), "an object");
    for (const auto& [key, member] : value.members())
      append(faults, check_type(inside_brackets(type), {member, place.name_of(key.string())}));
    return faults;
  }
  if (type == "path" && value.is_string() && !value.string().starts_with('/') &&
      !process::is_absolute_path(value.string())) {
    return {{Kind::relative_path, fmt::format("{} is {}, which is not absolute", place.name, describe(value)), value}};
  }
  if (type == "base64" && value.is_string() && !is_base64(value.string()))
    return {{Kind::bad_base64, fmt::format("{} is {}, which is not base64", place.name, describe(value)), value}};
  if (type == "string" || type == "path" || type == "base64") return place.expect(value.is_string(), "a string");
  if (type == "integer") return place.expect(value.integer().has_value(), "an integer");
  if (type == "count") return place.expect(value.integer() >= 0, "an integer from 0 up");
  if (type == "number") return place.expect(value.is_number(), "a number");
  if (type == "boolean") return place.expect(value.is_boolean(), "true or false");
  if (type == "object") return place.expect(value.is_object(), "an object");
  if (type == "null") return place.expect(value.is_null(), "null");
  return type == "any" ? Faults() : check(by_name_.find(type)->second, place);
}

Faults Shapes::check_word(const std::vector<JsonView>& words, const Place& place) {
  std::vector<std::string> names;
  for (const JsonView word : words) {
    if (same_value(word, place.value)) return {};
    if (!word.string().starts_with('$')) names.push_back(word.string());
  }
  return place.expect(false, fmt::format("one of {}", fmt::join(names, ", ")));
}

Faults Shapes::check_tagged(JsonView shape, Place place) const {
  const std::string tag = shape["$tag"].string();
  const std::string word = place.value[tag].string();
  const JsonView chosen = shape[word].present() && !word.starts_with('$') ? shape[word] : shape["$else"];
  place.tag = tag;
  if (chosen.present()) return check(chosen, place);
  std::vector<JsonView> words;
  for (const auto& [key, unused] : shape.members()) {
    if (!key.equals("$tag")) words.push_back(key);
  }
  return check_word(words, place.member(tag));
}

Faults Shapes::check_members(JsonView shape, const Place& place) const {
  Faults faults;
  for (const auto& [key, type] : shape.members()) {
    std::string name = key.string();
    if (name == "$open" || name.ends_with('~')) continue;
    const bool is_optional = name.ends_with('?');
    if (is_optional) name.pop_back();
    if (!is_optional || place.value[name].present()) append(faults, check(type, place.member(name)));
  }
  if (shape["$open"].present()) return faults;
  for (const auto& [key, value] : place.value.members()) {
    const std::string name = key.string();
    if (name == "_meta") {
      append(faults, check_type("object|null", place.member(name)));
    } else if (name != place.tag &&
               std::ranges::none_of(shape.pick(name, name + "?", name + "~"), &JsonView::present)) {
      append(
          faults,
          {{Kind::custom_member,
            fmt::format("{} has the member {}, which {} does not define", place.name, describe(key), protocol_), key}});
    }
  }
  return faults;
}

Faults Shapes::check(JsonView shape, const Place& place) const {
  if (shape.is_string()) return check_type(shape.string(), place);
  if (shape.is_array()) return check_word(shape.elements(), place);
  if (!place.value.is_object()) return place.expect(false, "an object");
  return shape["$tag"].present() ? check_tagged(shape, place) : check_members(shape, place);
}

Faults Shapes::check(const std::string& shape, JsonView value) const {
  if (!has(shape)) return {};
  const std::size_t space = shape.find(' ');
  Faults faults =
      check(by_name_.at(shape), {value, fmt::format("in {}, {}", shape.substr(0, space), shape.substr(space + 1))});
  // Beside a member that is missing, an unknown one is usually the same, misnamed or misplaced.
  if (!fits(faults)) std::erase_if(faults, [](const ShapeFault& fault) { return fault.kind == Kind::custom_member; });
  return faults;
}

}  // namespace plugboard::conformance::common
