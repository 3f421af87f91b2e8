#include "plugboard/mocks/expressions.hpp"

#include <algorithm>
#include <charconv>

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include "plugboard/process/glob.hpp"
#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::mocks {
namespace {

using wire::JsonView;
constexpr std::size_t kNone = std::string_view::npos;

const std::vector<std::string_view> kVariables{"id",    "method", "params",  "message", "kind",  "size", "answer",
                                               "index", "item",   "problem", "state",   "outer", "root", "pid",
                                               "now",   "text",   "source",  "splitAt", "read"};
const std::vector<std::string_view> kFilters{"json",   "text",   "rest", "base64", "unbase64",
                                             "number", "length", "fill", "or"};
const std::vector<std::string_view> kOperators{"$glob", "$type", "$not", "$any", "$above", "$has"};
// In the order of wire::JsonKind.
const std::vector<std::string_view> kTypes{"absent", "null", "boolean", "number", "string", "array", "object"};

// The first `wanted` that is not inside a nested ${...}.
std::size_t find_outside_braces(std::string_view text, char wanted) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && text[at] == wanted) return at;
    if (text[at] == '{') ++depth;
    if (text[at] == '}') --depth;
  }
  return kNone;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, find_outside_braces(text, separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// Calls `literal` and `reference` for the parts of `text`. False if a reference is never closed.
template <typename Literal, typename Reference>
bool split_references(std::string_view text, Literal literal, Reference reference) {
  for (std::size_t open = text.find("${"); open != kNone; open = text.find("${")) {
    const bool escaped = open > 0 && text[open - 1] == '$';
    literal(text.substr(0, open));
    text.remove_prefix(open + 2);
    if (escaped) {
      literal("{");
    } else if (find_outside_braces(text, '}') == kNone) {
      return false;
    } else {
      reference(take_until(text, '}'));
    }
  }
  literal(text);
  return true;
}

const Scope* root_of(const Scope* scope) { return scope->outer() ? root_of(scope->outer()) : scope; }

JsonView step_into(JsonView value, const std::string& key) {
  if (!value.is_array()) return value[key];
  const std::vector<JsonView> elements = value.elements();
  const auto index = static_cast<std::size_t>(JsonView(key).integer().value_or(-1));
  return index < elements.size() ? elements[index] : JsonView();
}

// The value at `path` in `subject`. References inside the path are read in `own`.
JsonView follow(std::string_view path, const Scope& own, const Scope* subject) {
  std::string_view name = take_until(path, '.');
  while (subject && (name == "outer" || name == "root")) {
    subject = name == "outer" ? subject->outer() : root_of(subject);
    name = path.empty() ? "message" : take_until(path, '.');
  }
  if (!subject) return {};
  JsonView value = name == "state" ? subject->state(interpolate(take_until(path, '.'), own)) : subject->variable(name);
  while (!path.empty()) value = step_into(value, interpolate(take_until(path, '.'), own));
  return value;
}

std::string text_of(JsonView value) { return value.is_string() ? value.string() : wire::compact(value.raw()); }

// 0 if there is none.
std::size_t first_number_in(const std::string& text) {
  std::size_t number = 0;
  const char* const end = text.data() + text.size();
  std::from_chars(std::find_if(text.data(), end, wire::is_digit), end, number);
  return number;
}

std::string apply_filter(std::string_view filter, JsonView value) {
  std::string_view argument = filter;
  if (take_until(argument, ':') == "or")
    return value.has_value() ? std::string(value.raw()) : wire::json_string(argument);
  if (filter == "text") return wire::json_string(text_of(value));
  if (filter == "base64") return wire::json_string(wire::to_base64(text_of(value)));
  if (filter == "unbase64") return wire::json_string(wire::from_base64(value.string()).value_or(""));
  if (filter == "json") return wire::json_string(wire::compact(value.raw_or("null")));
  if (filter == "length") return std::to_string(value.is_array() ? value.elements().size() : text_of(value).size());
  const std::string text = text_of(value);
  if (filter == "rest") return wire::json_string(std::string_view(text).substr(text.find(' ') + 1));
  if (filter == "number") return std::to_string(first_number_in(text));
  // Only "fill" is left.
  return '"' + std::string(first_number_in(text), 'x') + '"';
}

std::string resolve(std::string_view reference, const Scope& scope) {
  const std::string_view path = take_until(reference, '|');
  // A number stands for itself, as in ${600|fill}.
  std::string value(JsonView(path).integer() ? path : follow(path, scope, &scope).raw());
  while (!reference.empty()) value = apply_filter(take_until(reference, '|'), JsonView(value));
  return value;
}

bool matches_operator(const std::string& name, JsonView operand, JsonView value) {
  if (name == "$glob") return value.is_string() && matches_glob(operand.string(), value.string());
  if (name == "$type") return operand.equals(kTypes[static_cast<std::size_t>(value.kind())]);
  if (name == "$not") return !matches(operand, value);
  if (name == "$above") return value.number() > operand.number();
  if (name == "$has")
    return std::ranges::any_of(value.elements(), [&](JsonView each) { return matches(operand, each); });
  // Only "$any" is left.
  return std::ranges::any_of(operand.elements(), [&](JsonView choice) { return matches(choice, value); });
}

void check_word(const Config& place, std::string_view what, std::string_view word,
                const std::vector<std::string_view>& known) {
  if (std::ranges::find(known, word) != known.end()) return;
  place.fail(fmt::format("has the unknown {} {}{}", what, wire::quote(word), wire::suggest(word, known)));
}

void check_text(const Config& place, std::string_view text);

void check_path(const Config& place, std::string_view path) {
  check_text(place, path);
  std::string_view name = take_until(path, '.');
  while ((name == "outer" || name == "root") && !path.empty()) name = take_until(path, '.');
  if (!JsonView(name).integer()) check_word(place, "variable", name, kVariables);
}

void check_text(const Config& place, std::string_view text) {
  const auto check_reference = [&](std::string_view reference) {
    check_path(place, take_until(reference, '|'));
    while (!reference.empty()) {
      const std::string_view filter = take_until(reference, '|');
      check_word(place, "filter", filter.substr(0, filter.find(':')), kFilters);
    }
  };
  if (!split_references(text, [](std::string_view) {}, check_reference)) place.fail("has a ${ with no }");
}

}  // namespace

std::string interpolate(std::string_view text, const Scope& scope) {
  std::string out;
  split_references(
      text, [&](std::string_view literal) { out += literal; },
      [&](std::string_view reference) { out += text_of(JsonView(resolve(reference, scope))); });
  return out;
}

std::string evaluate(JsonView value, const Scope& scope) {
  if (value.raw().find("${") == kNone) return wire::compact(value.raw());
  if (value.is_string()) {
    const std::string text = value.string();
    const bool is_one_reference =
        text.starts_with("${") && find_outside_braces(std::string_view(text).substr(2), '}') == text.size() - 3;
    return is_one_reference ? wire::compact(resolve(std::string_view(text).substr(2, text.size() - 3), scope))
                            : wire::json_string(interpolate(text, scope));
  }
  if (value.is_array()) {
    wire::ArrayWriter array;
    for (const JsonView element : value.elements()) array.json(JsonView(evaluate(element, scope)).raw_or("null"));
    return array.finish();
  }
  wire::ObjectWriter object;
  for (const auto& [key, member] : value.members())
    object.json(interpolate(key.string(), scope), evaluate(member, scope));
  return object.finish();
}

std::string evaluate_bytes(JsonView bytes, const Scope& scope) {
  if (bytes.is_string()) return interpolate(bytes.string(), scope);
  std::string out;
  for (const JsonView part : bytes.elements()) out += evaluate_bytes(part, scope);
  const auto [hex, repeat, text] = bytes.pick("hex", "repeat", "text");
  if (hex.present()) {
    std::string digits = interpolate(hex.string(), scope);
    std::erase(digits, ' ');
    return boost::algorithm::unhex(digits);
  }
  const std::string unit = text.present() ? evaluate_bytes(text, scope) : "x";
  for (auto left = JsonView(evaluate(repeat, scope)).integer().value_or(0); left > 0; --left) out += unit;
  return out;
}

bool matches_glob(const std::string& glob, const std::string& text) {
  // A frame's header has zero bytes, at which a C string would end.
  std::string whole = text;
  std::ranges::replace(whole, '\0', ' ');
  return process::matches_glob(glob, whole);
}

bool matches(JsonView pattern, JsonView value) {
  if (pattern.is_array()) {
    const auto wanted = pattern.elements();
    const auto given = value.elements();
    return value.is_array() && wanted.size() <= given.size() &&
           std::equal(wanted.begin(), wanted.end(), given.begin(), matches);
  }
  if (!pattern.is_object()) return same_value(pattern, value);
  const auto members = pattern.members();
  if (members.empty()) return value.is_object();
  return std::ranges::all_of(members, [&](const wire::JsonMember& member) {
    const std::string key = member.key.string();
    return key.starts_with('$') ? matches_operator(key, member.value, value) : matches(member.value, value[key]);
  });
}

bool holds(JsonView condition, const Scope& subject, const Scope& own) {
  return std::ranges::all_of(condition.members(), [&](const wire::JsonMember& test) {
    return matches(JsonView(evaluate(test.value, own)), follow(test.key.string(), own, &subject));
  });
}

std::string explain_mismatch(JsonView condition, const Scope& scope) {
  for (const auto& [path, pattern] : condition.members()) {
    const std::string wanted = evaluate(pattern, scope);
    const JsonView found = follow(path.string(), scope, &scope);
    if (matches(JsonView(wanted), found)) continue;
    return fmt::format("{} should match {}, but is {}", path.string(), wire::compact(wanted), describe(found));
  }
  return "";
}

void check_value(const Config& value) {
  if (value.json().is_string()) check_text(value, value.string());
  if (value.json().is_array()) std::ranges::for_each(value.elements(), check_value);
  if (!value.json().is_object()) return;
  for (const auto& [key, member] : value.members()) {
    check_text(member, key);
    check_value(member);
  }
}

void check_bytes(const Config& bytes) {
  if (bytes.json().is_array()) {
    std::ranges::for_each(bytes.elements(), check_bytes);
    return;
  }
  check_value(bytes);
  if (bytes.json().is_string()) return;
  if (!bytes.json().is_object())
    bytes.fail(R"(must be a string, {"hex": ...}, {"repeat": ..., "text": ...} or an array)");
  bytes.allow_only({"hex", "repeat", "text"});
  if (bytes["text"]) check_bytes(bytes["text"]);
  std::string digits = bytes["hex"].string_or("");
  std::erase(digits, ' ');
  if (digits.find("${") == kNone &&
      (digits.size() % 2 != 0 || digits.find_first_not_of("0123456789abcdefABCDEF") != kNone)) {
    bytes["hex"].fail("must be pairs of hex digits");
  }
}

void check_pattern(const Config& pattern) {
  if (pattern.json().is_array()) {
    std::ranges::for_each(pattern.elements(), check_pattern);
    return;
  }
  if (!pattern.json().is_object()) return check_value(pattern);
  for (const auto& [key, member] : pattern.members()) {
    if (key.starts_with('$')) check_word(member, "operator", key, kOperators);
    if (key == "$type") std::ignore = member.choice(kTypes);
    check_pattern(member);
  }
}

void check_condition(const Config& condition) {
  condition.expect(wire::JsonKind::object);
  for (const auto& [path, pattern] : condition.members()) {
    check_path(pattern, path);
    check_pattern(pattern);
  }
}

}  // namespace plugboard::mocks
