#include "plugboard/conformance/rules/acp/shapes.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "plugboard/conformance/embedded.hpp"
#include "plugboard/dialects/config.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;
using Faults = std::vector<ShapeFault>;
using Kind = ShapeFault::Kind;

const std::map<std::string, JsonView, std::less<>>& shapes() {
  using dialects::Config;
  static const Config file = Config::parse(std::string(embedded_file("acp_shapes.jsonc")),
                                           Config::Syntax::json_with_comments, "acp_shapes.jsonc");
  static const auto by_name = [] {
    std::map<std::string, JsonView, std::less<>> all;
    for (const auto& [name, shape] : file.json().members()) all.emplace(name.string(), shape);
    return all;
  }();
  return by_name;
}

// A value on its way through a shape.
struct Place {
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

bool fits(const Faults& faults) { return std::ranges::count(faults, Kind::mismatch, &ShapeFault::kind) == 0; }

// Only the first of each kind is ever shown.
void append(Faults& faults, const Faults& more) {
  for (const ShapeFault& fault : more) {
    if (std::ranges::count(faults, fault.kind, &ShapeFault::kind) == 0) faults.push_back(fault);
  }
}

Faults check(JsonView shape, const Place& place);

Faults check_type(std::string_view type, const Place& place) {
  const JsonView value = place.value;
  if (const std::size_t bar = type.find('|'); bar != std::string_view::npos) {
    Faults first = check_type(type.substr(0, bar), place);
    if (fits(first) || (type.substr(bar) == "|null" && !value.is_null())) return first;
    return check_type(type.substr(bar + 1), place);
  }
  if (type.starts_with('[')) {
    Faults faults = place.expect(value.is_array(), "an array");
    std::size_t index = 0;
    for (const JsonView element : value.elements())
      append(faults,
             check_type(type.substr(1, type.size() - 2), {element, fmt::format("{}[{}]", place.name, index++)}));
    return faults;
  }
  if (type.starts_with('{')) {
    Faults faults = place.expect(value.is_object(), "an object");
    for (const auto& [key, member] : value.members())
      append(faults, check_type(type.substr(1, type.size() - 2), {member, place.name_of(key.string())}));
    return faults;
  }
  if (type == "path" && value.is_string() && !value.string().starts_with('/')) {
    return {{Kind::relative_path, fmt::format("{} is {}, which is not absolute", place.name, describe(value)), value}};
  }
  if (type == "string" || type == "path") return place.expect(value.is_string(), "a string");
  if (type == "integer") return place.expect(value.integer().has_value(), "an integer");
  if (type == "count") return place.expect(value.integer() >= 0, "an integer from 0 up");
  if (type == "number") return place.expect(value.is_number(), "a number");
  if (type == "boolean") return place.expect(value.is_boolean(), "true or false");
  if (type == "object") return place.expect(value.is_object(), "an object");
  if (type == "null") return place.expect(value.is_null(), "null");
  return type == "any" ? Faults() : check(shapes().find(type)->second, place);
}

Faults check_word(const std::vector<JsonView>& words, const Place& place) {
  std::vector<std::string> names;
  for (const JsonView word : words) {
    if (same_value(word, place.value)) return {};
    if (!word.string().starts_with('$')) names.push_back(word.string());
  }
  return place.expect(false, fmt::format("one of {}", fmt::join(names, ", ")));
}

Faults check_tagged(JsonView shape, Place place) {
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

Faults check_members(JsonView shape, const Place& place) {
  Faults faults;
  for (const auto& [key, type] : shape.members()) {
    std::string name = key.string();
    if (name == "$open") continue;
    const char mark = name.back();
    if (mark == '?') name.pop_back();
    if (mark != '~' && (mark != '?' || place.value[name].present())) append(faults, check(type, place.member(name)));
  }
  if (shape["$open"].present()) return faults;
  for (const auto& [key, value] : place.value.members()) {
    const std::string name = key.string();
    if (name == "_meta") {
      append(faults, check_type("object|null", place.member(name)));
    } else if (name != place.tag &&
               std::ranges::none_of(shape.pick(name, name + "?", name + "~"), &JsonView::present)) {
      append(faults,
             {{Kind::custom_member,
               fmt::format("{} has the member {}, which ACP does not define", place.name, describe(key)), key}});
    }
  }
  return faults;
}

Faults check(JsonView shape, const Place& place) {
  if (shape.is_string()) return check_type(shape.string(), place);
  if (shape.is_array()) return check_word(shape.elements(), place);
  if (!place.value.is_object()) return place.expect(false, "an object");
  return shape["$tag"].present() ? check_tagged(shape, place) : check_members(shape, place);
}

}  // namespace

bool has_shape(const std::string& shape) { return shapes().contains(shape); }

std::vector<ShapeFault> check_shape(const std::string& shape, JsonView value) {
  if (!has_shape(shape)) return {};
  const std::size_t space = shape.find(' ');
  Faults faults =
      check(shapes().at(shape), {value, fmt::format("in {}, {}", shape.substr(0, space), shape.substr(space + 1))});
  // Beside a member that is missing, an unknown one is usually the same, misnamed or misplaced.
  if (!fits(faults)) std::erase_if(faults, [](const ShapeFault& fault) { return fault.kind == Kind::custom_member; });
  return faults;
}

void observe_faults(Subject& subject, const Message& message, const std::vector<ShapeFault>& faults, ShapeCodes codes) {
  for (const ShapeFault& fault : faults) {
    const std::string_view code = fault.kind == ShapeFault::Kind::mismatch        ? codes.mismatch
                                  : fault.kind == ShapeFault::Kind::custom_member ? codes.custom_member
                                                                                  : codes.relative_path;
    subject.observe({code, fault.message}, message, fault.place);
  }
}

}  // namespace plugboard::conformance::acp
