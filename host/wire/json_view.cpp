#include "plugboard/wire/json_view.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/json_string.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

const char* skip_value(const char* at, const char* end) {
  if (*at == '"') return skip_string(at, end);
  if (*at != '{' && *at != '[') {
    while (at != end && *at != ',' && *at != '}' && *at != ']' && !is_json_space(*at)) ++at;
    return at;
  }
  for (int depth = 0; at != end;) {
    const char c = *at;
    if (c == '"') {
      at = skip_string(at, end);
      continue;
    }
    ++at;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) break;
  }
  return at;
}

// Steps through the values of an array, or through the keys and values of an object in turn.
class Cursor {
 public:
  explicit Cursor(std::string_view container) : at_(container.data() + 1), end_(at_ + container.size() - 2) {}

  JsonView next() {
    while (at_ < end_ && (*at_ == ',' || *at_ == ':' || is_json_space(*at_))) ++at_;
    if (at_ >= end_) return {};
    const char* const start = at_;
    at_ = skip_value(start, end_);
    return JsonView({start, at_});
  }

 private:
  const char* at_;
  const char* end_;
};

std::string_view string_body(std::string_view quoted) {
  if (quoted.size() < 2) return {};
  return {quoted.data() + 1, quoted.size() - 2};
}

template <typename Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

std::map<std::string, JsonView> by_key(JsonView object) {
  std::map<std::string, JsonView> members;
  for (const auto& [key, value] : object.members()) members[key.string()] = value;
  return members;
}

}  // namespace

std::string_view describe(JsonKind kind) {
  switch (kind) {
    case JsonKind::null: return "null";
    case JsonKind::boolean: return "a boolean";
    case JsonKind::number: return "a number";
    case JsonKind::string: return "a string";
    case JsonKind::array: return "an array";
    case JsonKind::object: return "an object";
    case JsonKind::absent: break;
  }
  return "absent";
}

JsonKind JsonView::kind() const {
  if (text_.empty()) return JsonKind::absent;
  switch (text_.front()) {
    case '{': return JsonKind::object;
    case '[': return JsonKind::array;
    case '"': return JsonKind::string;
    case 'n': return JsonKind::null;
    case 't':
    case 'f': return JsonKind::boolean;
    default: return JsonKind::number;
  }
}

std::string JsonView::string() const { return is_string() ? unescape(string_body(text_)) : std::string(); }

bool JsonView::equals(std::string_view text) const {
  if (!is_string()) return false;
  const std::string_view body = string_body(text_);
  // An escape is always longer than what it stands for.
  if (body.size() < text.size()) return false;
  // This mostly compares short keys that differ at once, so escapes are undone only when one is met.
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (body[i] == '\\') return unescape(body) == text;
    if (body[i] != text[i]) return false;
  }
  return body.size() == text.size();
}

std::optional<std::int64_t> JsonView::integer() const { return parse_whole<std::int64_t>(text_); }

std::optional<double> JsonView::number() const { return is_number() ? parse_whole<double>(text_) : std::nullopt; }

JsonView JsonView::operator[](std::string_view key) const { return pick(key)[0]; }

void JsonView::pick_into(std::span<const std::string_view> keys, std::span<JsonView> values) const {
  if (!is_object()) return;
  Cursor cursor(text_);
  for (JsonView key = cursor.next(); key.present(); key = cursor.next()) {
    const JsonView value = cursor.next();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (key.equals(keys[i])) values[i] = value;
    }
  }
}

std::vector<JsonMember> JsonView::members() const {
  std::vector<JsonMember> all;
  if (!is_object()) return all;
  Cursor cursor(text_);
  for (JsonView key = cursor.next(); key.present(); key = cursor.next()) all.push_back({key, cursor.next()});
  return all;
}

std::vector<JsonView> JsonView::elements() const {
  std::vector<JsonView> all;
  if (!is_array()) return all;
  Cursor cursor(text_);
  for (JsonView value = cursor.next(); value.present(); value = cursor.next()) all.push_back(value);
  return all;
}

bool same_value(JsonView left, JsonView right) {
  if (left.raw() == right.raw()) return true;
  if (left.kind() != right.kind()) return false;
  if (left.is_string()) {
    return unescape(string_body(left.raw()), LoneSurrogates::keep) ==
           unescape(string_body(right.raw()), LoneSurrogates::keep);
  }
  if (left.is_array()) return std::ranges::equal(left.elements(), right.elements(), same_value);
  return left.is_object() && std::ranges::equal(by_key(left), by_key(right), [](const auto& a, const auto& b) {
           return a.first == b.first && same_value(a.second, b.second);
         });
}

std::string describe(JsonView value) { return value.present() ? printable(value.raw(), 80) : "absent"; }

std::string must_be(std::string_view name, std::string_view expected, JsonView value) {
  return fmt::format(R"("{}" must be {}, but is {})", name, expected, describe(value));
}

}  // namespace plugboard::wire
